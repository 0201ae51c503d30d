package pool_test

import (
	"context"
	"fmt"
	"syscall"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A worker with a thread of its own can lower that thread's priority, so that
// background work yields to requests.
func ExampleConfig_threadPriority() {
	ctx := context.Background()
	c := pool.Single(10)
	c.LockOSThread = true
	c.OnWorkerStart = func(_ pool.Service, w pool.WorkerInfo) {
		check(syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), 19))
		fmt.Println(w.Name, "started")
	}
	c.OnWorkerStop = func(_ pool.Service, w pool.WorkerInfo) { fmt.Println(w.Name, "stopped") }
	p, err := pool.New("thumbnails", c)
	check(err)
	check(p.Execute(ctx, func(context.Context) error {
		priority, err := syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid())
		fmt.Println("nice", 20-priority) // the kernel's figure is 20 less the nice value
		return err
	}))
	check(p.Shutdown(ctx))
	// Output:
	// thumbnails-1 started
	// nice 19
	// thumbnails-1 stopped
}
