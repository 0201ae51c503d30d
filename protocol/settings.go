package protocol

import "time"

// Settings are what can be changed in a running pool.
type Settings struct {
	CoreWorkers   int           `json:"coreWorkers"`
	MaxWorkers    int           `json:"maxWorkers"`
	QueueCapacity int           `json:"queueCapacity"`
	KeepAlive     time.Duration `json:"keepAlive"`
	CoreTimeout   bool          `json:"coreTimeout,omitempty"`
	Growth        Growth        `json:"growth"`
	Rejection     Rejection     `json:"rejection"`
	MaxQueueWait  time.Duration `json:"maxQueueWait,omitempty"`
	RenewalDelay  time.Duration `json:"renewalDelay"` // negative: renewal is off
}

// A SettingKey is the name of a setting in JSON, such as "maxWorkers".
type SettingKey string

// Growth says whether a busy pool adds a worker or queues first.
type Growth string

// The growth orders.
const (
	Eager      Growth = "eager"
	QueueFirst Growth = "queue-first"
)

// Rejection says what a full pool does with a new task.
type Rejection string

// The rejection policies.
const (
	Abort         Rejection = "abort"
	Block         Rejection = "block"
	CallerRuns    Rejection = "caller-runs"
	Discard       Rejection = "discard"
	DiscardOldest Rejection = "discard-oldest"
)

// A Patch names the settings to change. The nil ones stay as they are.
type Patch struct {
	CoreWorkers   *int           `json:"coreWorkers,omitempty"`
	MaxWorkers    *int           `json:"maxWorkers,omitempty"`
	QueueCapacity *int           `json:"queueCapacity,omitempty"`
	KeepAlive     *time.Duration `json:"keepAlive,omitempty"`
	CoreTimeout   *bool          `json:"coreTimeout,omitempty"`
	Growth        *Growth        `json:"growth,omitempty"`
	Rejection     *Rejection     `json:"rejection,omitempty"`
	MaxQueueWait  *time.Duration `json:"maxQueueWait,omitempty"`
	RenewalDelay  *time.Duration `json:"renewalDelay,omitempty"`
}

// Apply returns s with the patch's settings in it.
func (p Patch) Apply(s Settings) Settings {
	set(&s.CoreWorkers, p.CoreWorkers)
	set(&s.MaxWorkers, p.MaxWorkers)
	set(&s.QueueCapacity, p.QueueCapacity)
	set(&s.KeepAlive, p.KeepAlive)
	set(&s.CoreTimeout, p.CoreTimeout)
	set(&s.Growth, p.Growth)
	set(&s.Rejection, p.Rejection)
	set(&s.MaxQueueWait, p.MaxQueueWait)
	set(&s.RenewalDelay, p.RenewalDelay)
	return s
}

// Diff returns the smallest patch that turns from into to.
func Diff(from, to Settings) Patch {
	return Patch{
		CoreWorkers:   changed(from.CoreWorkers, to.CoreWorkers),
		MaxWorkers:    changed(from.MaxWorkers, to.MaxWorkers),
		QueueCapacity: changed(from.QueueCapacity, to.QueueCapacity),
		KeepAlive:     changed(from.KeepAlive, to.KeepAlive),
		CoreTimeout:   changed(from.CoreTimeout, to.CoreTimeout),
		Growth:        changed(from.Growth, to.Growth),
		Rejection:     changed(from.Rejection, to.Rejection),
		MaxQueueWait:  changed(from.MaxQueueWait, to.MaxQueueWait),
		RenewalDelay:  changed(from.RenewalDelay, to.RenewalDelay),
	}
}

func set[T comparable](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func changed[T comparable](from, to T) *T {
	if from == to {
		return nil
	}
	return &to
}
