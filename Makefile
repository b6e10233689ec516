# One setting for every build, so that they share the build cache. It also makes the binaries static.
export CGO_ENABLED := 0

# The make of macOS does not know .SHELLFLAGS.
SHELL := bash -euo pipefail
.DELETE_ON_ERROR:

REGISTRY ?= ghcr.io/shardwarden
TAG ?= dev
# What the binaries print and the chart is called: the nearest tag, or failing that the commit.
ifndef VERSION
VERSION := $(shell git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "v0.0.0-g$$(git rev-parse --short HEAD 2>/dev/null)")
endif
# What `make dist` builds for, and how.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST_FLAGS ?= -trimpath
OUT := dist
# What goes into an image is built for Linux, and elsewhere must not take the place of the host's own programs.
ON_LINUX = $(filter linux,$(shell go env GOOS))
LINUX_BIN = $(if $(ON_LINUX),bin,bin/linux)
# The release that every build stays compatible with, and can take over from.
BASELINE := 592542bff39227cbcfe43654475cca1f73c5fdba
# RUN selects end-to-end tests or benchmarks by name, and SKIP leaves tests out; LONG=1 runs the long scenarios too.
RUN ?=
SKIP ?=
LONG ?=
WITH_LONG = $(or $(LONG),$(value RUN))

MODULES := . $(patsubst %/go.mod,%,$(wildcard hack/*/go.mod))
SCRIPTS = $(shell grep -rlE '^\#!/usr/bin/env bash|^\# shellcheck shell=' .ci hack pkg)
GENERATED := api/v1/zz_generated.deepcopy.go $$(find config charts -type f | sort) docs/reference/{rules,api,commands}.md
LDFLAGS := -s -w -X github.com/shardwarden/shardwarden/internal/shared/version.release=$(VERSION)
comma := ,
# Not empty if that long end-to-end test is going to run.
selected = $(and $(WITH_LONG),$(shell run='$(value RUN)' skip='$(value SKIP)'; [[ $(1) =~ ($${run%%/*}) && ! $(1) =~ $${skip:-^$$} ]] && echo yes))
tool = "$$(hack/tools $(1))/$(or $(2),$(1))"

.PHONY: help build images manifests chart dist generate catalogue check-generated check-dist baseline check-compat lint test test-race cluster e2e bench demo down

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*\#\# /\1\t/p' Makefile | expand -t 18

build: ## Build the static binaries into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...
	ln -sf kubectl-shardwarden bin/kubectl_complete-shardwarden

images: build ## Build the two images into dist/, without Docker
	mkdir -p dist
	GOOS=linux go build -ldflags '$(LDFLAGS)' -o $(LINUX_BIN)/ ./cmd/webhook ./cmd/controller
	for server in webhook controller; do hack/image "$(REGISTRY)/$$server:$(TAG)" "$(LINUX_BIN)/$$server" "dist/$$server.tar"; done

manifests: ## Write dist/install.yaml and dist/install-self-signed.yaml
	mkdir -p $(OUT)
	for pair in cert-manager:install self-signed:install-self-signed; do \
	  $(call tool,control-plane,kubectl) kustomize "config/install/$${pair%:*}" | \
	    sed -E 's|ghcr.io/shardwarden/([a-z]+):dev|$(REGISTRY)/\1:$(TAG)|' >"$(OUT)/$${pair#*:}.yaml"; \
	done

chart: ## Package the Helm chart into dist/
	rm -f $(OUT)/shardwarden-*.tgz
	hack/package-chart '$(VERSION)' '$(REGISTRY)' '$(TAG)' $(OUT)

dist: ## Build a release into dist/VERSION/: archives, images, the chart and the two files
	@[[ '$(VERSION)' =~ ^v?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$$ ]] || { echo 'VERSION must look like v1.2.0 or v1.2.0-rc.1'; exit 1; }
	rm -rf dist/$(VERSION)
	$(MAKE) --no-print-directory manifests chart OUT=dist/$(VERSION) TAG=$(VERSION) VERSION=$(VERSION)
	for platform in $(PLATFORMS); do \
	  hack/package-binaries "$$platform" $(VERSION) '$(REGISTRY)' dist/$(VERSION) $(DIST_FLAGS) -ldflags '$(LDFLAGS)'; \
	done
	cd dist/$(VERSION); sums=$$(sha256sum -- * 2>/dev/null || shasum -a 256 -- *); echo "$$sums" | tee checksums.txt

generate: ## Regenerate the generated files
	hack/generate-manifests
	go run ./internal/generate/rulesdoc >docs/reference/rules.md
	go run ./internal/generate/apidoc >docs/reference/api.md
	go run ./internal/generate/commandsdoc >docs/reference/commands.md

catalogue: ## Regenerate the catalogues of settings by starting real engines; needs micromamba and Maven
	for part in opensearch elasticsearch types; do go run ./internal/generate/catalogue "$$part"; done

check-generated: ## Fail if a generated file, go.mod or go.sum is out of date
	before=$$(cksum $(GENERATED)); $(MAKE) --no-print-directory generate; \
	  diff <(echo "$$before") <(cksum $(GENERATED)) || { echo "generated files were out of date; commit the new ones"; exit 1; }
	for module in $(MODULES); do go -C "$$module" mod tidy -diff; done

check-dist: ## Check that a release builds for this machine, and that go install works
	$(MAKE) --no-print-directory dist VERSION=v0.0.0-check PLATFORMS="$$(go env GOOS)/$$(go env GOARCH)" DIST_FLAGS=
	tar -xzf dist/v0.0.0-check/shardwarden_*.tar.gz -C dist/v0.0.0-check
	for command in cmd/*; do \
	  program=dist/v0.0.0-check/$${command#cmd/}; [[ ! -e $$program && $$(go env GOOS) != linux ]] || "$$program" version | grep -F ' v0.0.0-check'; \
	done
	rm -r dist/v0.0.0-check
	hack/check-go-install

# Only the baseline's own packages are compiled: its dependencies are in the build cache.
baseline: bin/baseline/$(BASELINE) ## Build the baseline release from git history into bin/baseline/
bin/baseline/$(BASELINE):
	@git cat-file -e '$(BASELINE)^{commit}' || { echo 'this needs the commit $(BASELINE); run: git fetch --unshallow'; exit 1; }
	rm -rf $(@D)
	mkdir -p $(@D)
	git archive $(BASELINE) | tar -x -C $(@D)
	$(MAKE) --no-print-directory -C $(@D) build manifests VERSION=v0.0.0-baseline REGISTRY=shardwarden.test TAG=baseline
	touch $@

check-compat: build baseline ## Fail if the Go API breaks, or a field, flag, command, metric, rule or gate of the baseline is gone
	go test -vet=off -count=1 -tags compat ./test/compat

# The linter's cache holds paths, so one that another checkout filled reports that checkout's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: check-generated ## Run go vet, golangci-lint and shellcheck
	$(call tool,shellcheck) -x $(SCRIPTS)
	linter=$(call tool,golangci-lint); for module in $(MODULES); do \
	  (cd "$$module" && go vet -tags compat,e2e,long ./... && "$$linter" run ./...); \
	done

# Here and below, go test would vet every dependency again, after make lint.
test: ## Run the unit tests and those against a real API server
	for module in $(filter-out hack/cert-manager $(if $(ON_LINUX),,hack/volume-driver),$(MODULES)); do go -C "$$module" test -vet=off -timeout 20m ./...; done
	$(if $(LONG),$(MAKE) --no-print-directory test-oldest)

# The cache of results does not see a variable that TestMain reads, hence -count.
.PHONY: test-oldest
test-oldest: build baseline ## Run the tests against the API server of the oldest supported Kubernetes
	assets=$$(hack/tools control-plane-oldest); KUBEBUILDER_ASSETS=$$assets go test -vet=off -count=1 -timeout 20m \
	  -tags compat $$(grep -rlF 'repo.ControlPlane(' ./test | sed 's|/[^/]*$$||' | sort -u)

# It shares nothing with the other builds, and compiles sooner without debug information.
test-race: ## Run the unit tests under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -vet=off -gcflags=all=-dwarf=false -timeout 20m ./api/... ./cmd/... ./internal/... ./pkg/...

cluster: images manifests chart ## Start the test cluster and load the images into it
	GOOS=linux go build -ldflags '-s -w' -o bin/test/e2e-helper ./test/e2e/helper
	hack/image shardwarden.test/e2e-helper:dev bin/test/e2e-helper bin/test/e2e-helper.tar
	hack/cluster up $(if $(WITH_LONG),--long) $(CLUSTER_FLAGS)
	hack/cluster load dist/webhook.tar dist/controller.tar bin/test/e2e-helper.tar

e2e: cluster baseline ## Run the end-to-end tests on the test cluster
	$(if $(ON_LINUX),,GOOS=linux go -C bin/baseline build -ldflags '$(subst =$(VERSION),=v0.0.0-baseline,$(LDFLAGS))' -o $(LINUX_BIN)/ ./cmd/...)
	for server in webhook controller; do \
	  hack/image "shardwarden.test/$$server:baseline" "bin/baseline/$(LINUX_BIN)/$$server" "bin/test/baseline-$$server.tar"; \
	done
	hack/cluster load bin/test/baseline-{webhook,controller}.tar
	$(if $(call selected,TestIstio),hack/neighbours/istio/build && hack/cluster load bin/test/istio/image.tar)
	$(if $(call selected,TestArgoCD),hack/neighbours/argocd/build)
	$(if $(call selected,TestSnapshotsInS3),hack/neighbours/s3/build && hack/cluster load bin/test/s3/image.tar)
	$(if $(call selected,TestAClusterFromOneFolder),hack/tools prometheus)
	$(if $(call selected,TestSingleSignOnToOpenSearch),hack/tools keycloak && hack/tools slapd)
	$(if $(call selected,TestLDAPOnElasticsearch),hack/tools slapd)
	$(if $(call selected,TestAClusterFormsAndUpgradesUnderDefaultDeny),hack/tools kube-network-policies)
	$(if $(call selected,TestTheSamplesForIngressAndGatewayLeadToLogins),hack/tools gateway-api)
	go test -vet=off -tags e2e$(if $(WITH_LONG),$(comma)long) -c -o bin/test/e2e.test ./test/e2e
	hack/cluster run bin/test/e2e.test -test.v -test.timeout $(if $(value RUN),4h,8h) -test.run '$(value RUN)' -test.skip '$(value SKIP)'

demo: CLUSTER_FLAGS := --one-node
bench: export SHARDWARDEN_FIGURES := $(CURDIR)/bin/figures.txt
bench: cluster ## Measure speed, memory and availability on an idle machine, and print each figure beside its target
	go test -tags e2e,long -c -o bin/test/bench.test ./test/e2e
	: >"$$SHARDWARDEN_FIGURES"; trap 'echo; cat "$$SHARDWARDEN_FIGURES"' EXIT; failed=0; \
	  go test -p 1 ./test/bench/... ./internal/controller/configs -run '^$$' -benchtime 1x -bench '$(or $(value RUN),.)' || failed=1; \
	  $(if $(value RUN),,hack/cluster run bin/test/bench.test -test.v -test.run '^TestAvailability' || failed=1;) \
	  hack/cluster run bin/test/bench.test -test.v -test.timeout 2h -test.run '^$$' -test.benchtime 1x -test.bench '$(or $(value RUN),.)' || failed=1; \
	  exit $$failed

demo: cluster ## Show the main job on the test cluster, and leave it running
	@hack/cluster run hack/demo.sh

down: ## Stop the test cluster
	hack/cluster down
