package pool

import (
	"context"
	"time"
)

// A Task is a piece of work. Its ctx carries the submitter's values and is
// cancelled by [Pool.ShutdownNow] and [Pool.CancelTask].
type Task func(ctx context.Context) error

// An Executor runs tasks. Application code that only submits should accept it.
type Executor interface {
	Execute(context.Context, Task, ...Option) error
}

// A Service is an executor that can be watched, changed and shut down: a
// [*Pool] or a [*Scheduler]. It is sealed, so that it can gain methods.
type Service interface {
	Executor

	Do(context.Context, Task, ...Option) error

	Name() string
	Settings() Settings
	Stats() Stats
	TakeErrors() []ErrorSample
	Workers() []WorkerInfo
	QueuedLongerThan(d time.Duration) int

	Update(edit func(*Settings) error) (Settings, error)
	Check(Settings) error
	ResizePool(core, max int) error
	ResizeQueue(capacity int) error
	ContextStopping() (<-chan struct{}, error)
	CancelTask(id uint64) bool
	CancelTasks(name string, olderThan time.Duration) int
	LimitName(name string, workers int) error
	NameLimits() map[string]int
	Paused() bool
	Pause()
	Resume()

	Shutdown(ctx context.Context) error
	ShutdownNow() []Task
	Done() <-chan struct{}

	engine() *Pool
}
