# Targets that need system packages install the missing ones first; see docs/install.md.

VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FUZZTIME ?= 20s
COUNT    ?= 20
MODULES   = $(shell go list -m -f '{{.Dir}}')

export VERSION
export LIFEGUARD_LDFLAGS := -X github.com/lifeguard-pools/lifeguard/cmd/internal/cli.version=$(VERSION)
export PATH := $(CURDIR)/.tools/bin:$(PATH)

GOBUILD = go build -ldflags '$(LIFEGUARD_LDFLAGS)' -o bin/

.PHONY: help demo build headless test race lint bench drill soak fuzz dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

demo: ## Watch the sample app's pools, in a window or else in the terminal
	@MAKE='$(MAKE)' exec scripts/demo.sh $(ARGS)

build: headless ## Build all three commands into bin/
	@scripts/setup.sh gui
	$(GOBUILD) ./cmd/lifeguard

headless: ## Build lifeguardctl and lifeguard-demo, which need only Go
	@scripts/setup.sh
	CGO_ENABLED=0 $(GOBUILD) ./cmd/lifeguardctl ./cmd/lifeguard-demo

test: ## Run every test, with the race detector
	@scripts/setup.sh gui test
	go test -race -timeout=30m $(ARGS) work

race: ## Repeat the pool's tests COUNT times, with the race detector
	@scripts/setup.sh cgo
	go test -race -count=$(COUNT) -timeout=60m $(ARGS) ./pool/... ./poolhttp/...

lint: ## Run go vet and golangci-lint on all code, tests too, and check that each module is tidy
	@scripts/setup.sh gui lint
	for module in $(MODULES); do (cd $$module && go mod tidy -diff && go vet ./... && golangci-lint run ./...) || exit; done

bench: ## Measure the pool beside its peers
	@scripts/setup.sh
	cd bench && go run . $(ARGS)
	$(if $(ARGS),,cd bench && go test ./overload -run TestTable -v -timeout 1h -table .)

drill: ## Stage incidents on a PostgreSQL of its own, follow the advice, and check that it helps
	@scripts/setup.sh postgres
	go run ./cmd/internal/drill $(ARGS)

soak: ## Run 20 minutes of load, changes and viewers, and check for leaks
	@scripts/setup.sh
	go run ./cmd/internal/soak $(ARGS)

fuzz: ## Run each fuzz test for FUZZTIME
	@scripts/setup.sh
	scripts/fuzz.sh $(FUZZTIME)

dist: ## Build the release archives into dist/
	scripts/dist.sh $(ARGS)

clean: ## Remove what the other targets built or fetched
	rm -rf bin dist .tools
