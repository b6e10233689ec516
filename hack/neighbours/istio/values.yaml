# What the test changes in the chart of istiod.
cni: {enabled: true}
global: {hub: shardwarden.test, tag: dev, imagePullPolicy: Never}
sidecarInjectorWebhookAnnotations: {cert-manager.io/inject-ca-from: istio-system/istiod}
