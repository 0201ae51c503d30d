// Package pool runs tasks on a bounded set of workers that can be watched and
// changed while it runs. It is the Go form of Java's ThreadPoolExecutor and
// ScheduledThreadPoolExecutor and of Tomcat's resizable executor.
//
// # Growth and queuing
//
// A submitted task takes the first of these that applies:
//
//  1. With fewer workers than CoreWorkers, a new worker runs it.
//  2. An idle worker runs it.
//  3. With [Eager] growth and fewer than MaxWorkers, a new worker runs it.
//  4. If the queue has room, it waits there, first in, first out.
//  5. With fewer than MaxWorkers, a new worker runs it.
//  6. The [Rejection] policy applies.
//
// So an eager pool queues only at its maximum, and a [QueueFirst] pool passes
// its core only when its queue is full, which an [Unbounded] queue never is.
// Workers above the core end after KeepAlive without a task. An [Adaptive] pool
// is eager, and keeps a limit of its own in the place of MaxWorkers.
//
// # Rejection
//
// A bounded queue turns overload into an answer. [Abort] tells the submitter at
// once. [Block] and [CallerRuns] slow it down. [Discard] and [DiscardOldest]
// shed work. [WaitUpTo] waits a while before the policy applies. MaxQueueWait
// bounds the queue in time rather than in length.
//
// # Sharing
//
// [Key], [InOrder], [AtPriority] and [Pool.LimitName] replace the order of arrival
// with a fair one. A full queue is then shared too: unless the policy is Block or
// CallerRuns, a newcomer takes the place of a task with less right to it.
//
// # Waiting for one's own pool
//
// A pool has MaxWorkers seats. A task that waits for its own pool, in [Pool.Do], a
// [Future], a [Group] or a blocked submit, lends its seat meanwhile, and takes the next
// free one afterwards. Its ctx tells the pool who waits. Where lending would break an
// order, the wait fails at once with [ErrDeadlock].
//
// # Nothing is lost silently
//
// An accepted task runs once, or is dropped with a reason that reaches a
// counter in [Stats] and its [Future], or OnError if it has none. A task that
// panics or calls runtime.Goexit fails alone and costs no worker.
//
// # Contexts
//
// [Pool.Execute] and the scheduler pass on only the values of the submitter's
// ctx, so mail queued by an HTTP handler is still sent after the handler has
// returned. Do, [Submit] and [TiedToContext] pass on its deadline and cancellation
// too. [Pool.ShutdownNow] cancels every running task's ctx.
package pool
