// Package install finds what is wrong with the operator's own install, and says how to fix it.
package install

import (
	"context"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// The names of the problems, as they appear in events, status and metrics.
const (
	StatusSubresourceMissing = "StatusSubresourceMissing"
	CRDOutdated              = "CRDOutdated"
	PermissionMissing        = "PermissionMissing"
)

// Interval is how long a result is used before the install is checked again.
const Interval = 5 * time.Second

// Problem is one fault of the install.
type Problem struct {
	Reason string
	// Message names the cause and the fix.
	Message string
}

// Checker checks the install, at most once in each Interval.
type Checker struct {
	api     client.Client
	subject Subject

	// checking is held during a check, which others do not wait for.
	checking sync.Mutex
	checked  time.Time
	access   accessReview
	crd      crdReview

	mutex    sync.Mutex
	ofCRD    []Problem
	ofAccess []Problem
}

// NewChecker needs a client that is not cached.
func NewChecker(api client.Client, controller Subject) *Checker {
	return &Checker{api: api, subject: controller}
}

// Problems checks again if that is due. A check that fails leaves the earlier result standing.
func (c *Checker) Problems(ctx context.Context) []Problem {
	if c.checking.TryLock() {
		defer c.checking.Unlock()
		if time.Since(c.checked) >= Interval {
			c.check(ctx)
			c.checked = time.Now()
		}
	}
	return c.Known()
}

// Prime gets the reviews of the rights over with, which would otherwise fall to the first two callers.
func (c *Checker) Prime(ctx context.Context) {
	c.Problems(ctx)
	select {
	case <-ctx.Done():
	case <-time.After(Interval):
		c.Problems(ctx)
	}
}

// Known is the result of the last check.
func (c *Checker) Known() []Problem {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Concat(c.ofCRD, c.ofAccess)
}

func (c *Checker) check(ctx context.Context) {
	checks := map[*[]Problem]func(context.Context) ([]Problem, error){&c.ofCRD: c.checkCRD, &c.ofAccess: c.checkAccess}
	for result, find := range checks {
		problems, err := find(ctx)
		if err != nil {
			log.FromContext(ctx).V(1).Info("The install cannot be checked", "error", err.Error())
			continue
		}
		c.mutex.Lock()
		*result = problems
		c.mutex.Unlock()
	}
}
