# A patch for Argo CD's ConfigMap, which teaches it the health of a SearchCluster and a SearchConfig:
#   kubectl -n argocd patch configmap argocd-cm --patch-file argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.shardwarden.dev_SearchCluster: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready, stalled = conditions.Ready, conditions.Stalled

    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      -- While the CRD lacks its status subresource, only an event can say so.
      local message = "the controller has not reported on this spec yet; if that lasts, see the cluster's events"
      return {status = "Progressing", message = message}
    end
    if stalled ~= nil and stalled.status == "True" then
      return {status = "Degraded", message = stalled.message}
    end
    if ready.status == "True" then
      return {status = "Healthy", message = ready.message}
    end
    local suspended = {Paused = true, PauseAfter = true, MaintenanceWindow = true, Hibernated = true}
    if suspended[ready.reason] then
      return {status = "Suspended", message = ready.message}
    end
    -- A restart can turn a cluster red for a moment. This reason means that nothing else is under way.
    if ready.reason == "ClusterRed" then
      return {status = "Degraded", message = ready.message}
    end
    return {status = "Progressing", message = ready.message}
  resource.customizations.health.shardwarden.dev_SearchConfig: |
    local status = obj.status or {}
    local health = {status = "Progressing", message = "the controller has not reported on this spec yet"}
    if status.observedGeneration ~= obj.metadata.generation then
      return health
    end
    local states = {Ready = "Healthy", Reconciling = "Progressing", Stalled = "Degraded"}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" and states[condition.type] ~= nil then
        health = {status = states[condition.type], message = condition.message}
      end
    end
    return health
