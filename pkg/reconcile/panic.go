package reconcile

import (
	"context"
	"fmt"
	"runtime/debug"

	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
)

// reconcileOrReport gives a panic a name in the status. Left to the manager, it would show only in the
// log, while the status went on saying what it last did.
func (c *Controller) reconcileOrReport(
	ctx context.Context, request reconcile.Request,
) (result reconcile.Result, err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		log.FromContext(ctx).Error(fmt.Errorf("%v", cause), "The pass panicked", "stack", string(debug.Stack()))
		// As after a crash, the next pass starts from what it can observe.
		c.memories.Delete(request.NamespacedName)
		var cluster v1.SearchCluster
		if err = c.Live.Get(ctx, request.NamespacedName, &cluster); err == nil {
			p := &pass{Controller: c, cluster: &cluster, memory: &memory{}}
			result, err = p.report(ctx, unobserved(&cluster), &executor.WaitError{Reason: reasonInternalError, Stalled: true,
				Message: "the controller has a bug that this cluster brings out, and tries again; its log has the stack, which " +
					"belongs in a bug report. " +
					"The pods run on, and other clusters are not affected"})
		}
	}()
	return c.Reconcile(ctx, request)
}
