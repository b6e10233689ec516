version: "2"
run:
  timeout: 20m
  build-tags: [compat, e2e, long]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The layers, from the bottom up. A rule denies our packages but for those that it allows, by prefix.
    depguard:
      rules:
        api:
          files: ["**/{api/v1,config/crd}/*.go", &not-tests "!$test"]
          list-mode: lax
          deny: &ours
            - pkg: github.com/shardwarden/shardwarden/
              desc: >-
                that package is not below this one. Move what both need down to a layer that both may import,
                or pass it in. The layers are in .golangci.yml, and docs/contributing/architecture.md explains them
        base:
          files: ["**/{internal/shared/*,internal/record,internal/step,pkg/engine,pkg/podtemplate}/*.go", *not-tests]
          list-mode: lax
          deny: *ours
          allow:
            - &api github.com/shardwarden/shardwarden/api/v1
            - &shared github.com/shardwarden/shardwarden/internal/shared/
            - &record github.com/shardwarden/shardwarden/internal/record
            - &step github.com/shardwarden/shardwarden/internal/step
            - &engine github.com/shardwarden/shardwarden/pkg/engine
            - &template github.com/shardwarden/shardwarden/pkg/podtemplate
            - &gatecheck github.com/shardwarden/shardwarden/internal/planner/gatecheck # imports nothing of ours
        planner:
          files: ["**/internal/planner/**", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template,
            &planner github.com/shardwarden/shardwarden/internal/planner]
        libraries:
          files: ["**/pkg/{plan,validate,mutate,searchapi}/*.go", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template, *planner,
            &plan github.com/shardwarden/shardwarden/pkg/plan]
        server:
          files: ["**/internal/server/**", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template, *planner, *plan,
            &validate github.com/shardwarden/shardwarden/pkg/validate,
            &server github.com/shardwarden/shardwarden/internal/server/]
        controller:
          files: ["**/{cmd/controller,pkg/reconcile,internal/controller/*}/*.go", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template, *planner, *plan, *validate, *server,
            github.com/shardwarden/shardwarden/pkg/searchapi,
            github.com/shardwarden/shardwarden/pkg/reconcile,
            github.com/shardwarden/shardwarden/internal/controller/]
        webhook: # has no client for the engine
          files: ["**/{cmd/webhook,internal/webhook/*}/*.go", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template, *planner, *plan, *validate, *server,
            github.com/shardwarden/shardwarden/pkg/mutate,
            github.com/shardwarden/shardwarden/internal/webhook/]
        plugin:
          files: ["**/{cmd/kubectl-shardwarden,internal/cli/*}/*.go", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *record, *step, *engine, *template, *plan, *validate,
            &crd github.com/shardwarden/shardwarden/config/crd,
            github.com/shardwarden/shardwarden/pkg/searchapi,
            github.com/shardwarden/shardwarden/internal/cli/]
        generators:
          files: ["**/internal/generate/**", *not-tests]
          list-mode: lax
          deny: *ours
          allow: [*api, *shared, *crd, *engine, *validate, github.com/shardwarden/shardwarden/internal/cli/plugin]

        # Inside the planner: input < model < decision < advisers < rollout and the writers < reports < Make.
        planner-input:
          files: ["**/internal/planner/{input,gatecheck,hostfit,membership,reason,shardtable}/*.go", *not-tests]
          list-mode: lax
          deny: &planners
            - pkg: *planner
              desc: >-
                that part of the planner is not below this one. Put what is observed in model, and what rollout
                tells a writer in decision
          allow: [*gatecheck,
            &hostfit github.com/shardwarden/shardwarden/internal/planner/hostfit,
            &membership github.com/shardwarden/shardwarden/internal/planner/membership,
            &reason github.com/shardwarden/shardwarden/internal/planner/reason]
        planner-model:
          files: ["**/internal/planner/model/*.go", *not-tests]
          list-mode: lax
          deny: *planners
          allow: [*gatecheck, *hostfit, *membership, *reason,
            &shardtable github.com/shardwarden/shardwarden/internal/planner/shardtable,
            &input github.com/shardwarden/shardwarden/internal/planner/input]
        planner-decision:
          files: ["**/internal/planner/{pvctemplate,decision}/*.go", *not-tests]
          list-mode: lax
          deny: *planners
          allow: [*gatecheck, *hostfit, *membership, *reason, *input, *shardtable,
            &model github.com/shardwarden/shardwarden/internal/planner/model,
            &pvctemplate github.com/shardwarden/shardwarden/internal/planner/pvctemplate]
        planner-rollout-and-writers: # quorum and backup have gates as well as steps, so both sides may ask them
          files: ["**/internal/planner/{diagnose,quorum,backup,rollout,resources,routing,autoscale}/*.go",
            "**/internal/planner/{allocation,clustersettings,drain,pacing,recovery,hibernation,placement}/*.go", *not-tests]
          list-mode: lax
          deny: *planners
          allow: [*gatecheck, *hostfit, *membership, *reason, *input, *shardtable, *model, *pvctemplate,
            github.com/shardwarden/shardwarden/internal/planner/allocation,
            github.com/shardwarden/shardwarden/internal/planner/decision,
            github.com/shardwarden/shardwarden/internal/planner/diagnose,
            github.com/shardwarden/shardwarden/internal/planner/drain,
            github.com/shardwarden/shardwarden/internal/planner/hibernation,
            github.com/shardwarden/shardwarden/internal/planner/pacing,
            github.com/shardwarden/shardwarden/internal/planner/placement,
            github.com/shardwarden/shardwarden/internal/planner/quorum,
            github.com/shardwarden/shardwarden/internal/planner/recovery,
            github.com/shardwarden/shardwarden/internal/planner/backup]

        no-layer:
          files:
            - *not-tests
            - "!${config-path}/{test,hack}/**"
            - "!**/{api/v1,config/crd,cmd/controller,cmd/webhook,cmd/kubectl-shardwarden}/*.go"
            - "!**/pkg/{engine,podtemplate,plan,validate,mutate,searchapi,reconcile}/*.go"
            - "!**/internal/{record,step,planner,shared/*,server/*,controller/*,webhook/*,cli/*,generate/*}/*.go"
            - "!**/internal/planner/{input,gatecheck,hostfit,membership,reason,shardtable,model,pvctemplate,decision}/*.go"
            - "!**/internal/planner/{diagnose,quorum,backup,rollout,resources,routing,autoscale,status,preview}/*.go"
            - "!**/internal/planner/{allocation,clustersettings,drain,pacing,recovery,hibernation,placement}/*.go"
          list-mode: strict
          deny:
            - {pkg: $gostd, desc: &no-layer "this package has no layer. Give it one in .golangci.yml"}
            - {pkg: github.com/, desc: *no-layer}
            - {pkg: k8s.io/, desc: *no-layer}
        no-test-code:
          files: [*not-tests, "!${config-path}/test/**"]
          list-mode: lax
          deny:
            - {pkg: testing, desc: &test-only "only tests may import it. Move this to a _test.go file, or under test/"}
            - {pkg: github.com/stretchr/testify, desc: *test-only}
    gocognit:
      min-complexity: 20
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      - linters: [lll]
        source: '^\s*// \+kubebuilder:' # a marker cannot be broken
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/shardwarden/shardwarden]
