// Package doctor examines the operator's install from outside, so that it works when the operator does not.
package doctor

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// State is how a check came out.
type State string

// The states.
const (
	OK      State = "ok"
	Warning State = "warning"
	Failed  State = "failed"
	// Unknown means that the check could not be made, mostly for want of the caller's own rights.
	Unknown State = "unknown"
)

const (
	checkCRD         = "CRD"
	checkController  = "controller"
	checkRBAC        = "RBAC"
	checkWebhook     = "webhook"
	checkCertificate = "certificate"
	checkProtection  = "protection"

	reinstall = "apply the release's install file again, or run helm upgrade"
)

// Result is one finding. A check can have several.
type Result struct {
	Check string `json:"check"`
	State State  `json:"state"`
	// Reason is the stable name of a fault.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Report is all findings.
type Report struct {
	// Namespace is the operator's, if it was found.
	Namespace string   `json:"namespace,omitempty"`
	Checks    []Result `json:"checks"`
	// RegistryMirror is where the controller has pods pull the vendors' images, if that is known.
	RegistryMirror string `json:"-"`
}

// Count is the number of findings in a state.
func (r Report) Count(state State) (count int) {
	for _, result := range r.Checks {
		if result.State == state {
			count++
		}
	}
	return count
}

type examination struct {
	api client.Client
	// userNamespace is where the caller works, and so may well try a SearchCluster.
	userNamespace string
	operator
	results []Result
}

// Examine fails only if the API server does not answer.
func Examine(ctx context.Context, api client.Client, userNamespace string) (Report, error) {
	e := &examination{api: api, userNamespace: userNamespace}
	crdErr := e.readCRD(ctx)
	var status apierrors.APIStatus
	unreachable := crdErr != nil && !errors.As(crdErr, &status)
	if unreachable || apierrors.IsUnauthorized(crdErr) {
		return Report{}, crdErr
	}
	e.operator = findOperator(ctx, api)
	problems, reviewErr := e.installProblems(ctx)
	e.examineCRD(crdErr, problems)
	e.examineController(ctx)
	e.examineRights(ctx, reviewErr, problems)
	e.examineWebhook(ctx, !apierrors.IsNotFound(crdErr))
	e.examineCertificate(ctx)
	e.examineProtection(ctx)
	return Report{Namespace: e.namespace, Checks: e.results, RegistryMirror: e.registryMirror()}, nil
}

func (e *examination) ok(check, format string, arguments ...any) {
	e.results = append(e.results, Result{Check: check, State: OK, Message: fmt.Sprintf(format, arguments...)})
}

func (e *examination) fail(check, reason, message, fix string) {
	e.results = append(e.results, Result{Check: check, State: Failed, Reason: reason, Message: message, Fix: fix})
}

func (e *examination) warn(check, reason, message, fix string) {
	e.results = append(e.results, Result{Check: check, State: Warning, Reason: reason, Message: message, Fix: fix})
}

func (e *examination) unknown(check string, cause error) {
	result := Result{Check: check, State: Unknown, Message: "not checked: " + cause.Error()}
	if apierrors.IsForbidden(cause) {
		result.Fix = "run this as somebody who may, such as whoever installed the operator"
	}
	e.results = append(e.results, result)
}
