package protocol

import "time"

// Settings are what can be changed in a running pool.
//
// To add one, give it a field here and in [Patch], named as in pool.Settings,
// and a row in the table below. Flags, forms, the log, metrics and recordings
// follow from those.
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
	Adaptive      bool          `json:"adaptive,omitempty"`

	// These are not in pool.Settings, where an Update could wipe them.
	Paused     bool       `json:"paused,omitempty"`
	NameLimits NameLimits `json:"nameLimits,omitempty"`
}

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
	Adaptive      *bool          `json:"adaptive,omitempty"`
	Paused        *bool          `json:"paused,omitempty"`
	NameLimits    *NameLimits    `json:"nameLimits,omitempty"` // names that it leaves out stay as they are
}

// settingTable has a row for each setting, in the order in which people see
// them. A new setting gives a revision above the last release's [Revision], so
// that viewers know which agents lack it. One that can cost tasks gives narrows
// and loses, which trials and confirmations go by.
var settingTable = linkSettings([]Setting{
	{
		Key: SettingCore, Flag: "core", Label: "Core workers", Word: "core", Column: "core",
		Help:   "workers that stay when the pool is idle",
		Metric: "core_workers", MetricHelp: "Workers that are kept even when idle.",
		Kind: SizeSetting, most: func(l Limits) int { return l.MaxWorkers },
		narrows: func(from, to Settings) bool { return to.Growth == QueueFirst && to.CoreWorkers < from.CoreWorkers },
	},
	{
		Key: SettingMax, Flag: "max", Label: "Max workers", Word: "max", Column: "max",
		Help:   "the most workers that the pool starts",
		Metric: "max_workers", MetricHelp: "The most workers that the pool may have.",
		Kind: SizeSetting, least: 1, most: func(l Limits) int { return l.MaxWorkers },
		narrows: func(from, to Settings) bool { return to.MaxWorkers < from.MaxWorkers },
	},
	{
		Key: SettingQueue, Flag: "queue", Label: "Queue capacity", Word: "queue", Column: "capacity",
		Help:   "tasks that may wait: a number, 0 for hand-off, or unbounded",
		Metric: "queue_capacity_tasks", MetricHelp: "The most tasks that the queue holds: 0 for direct hand-off, +Inf if unbounded.",
		Kind: CapacitySetting, most: func(l Limits) int { return l.QueueCapacity },
		narrows: func(from, to Settings) bool { return to.QueueCapacity < from.QueueCapacity },
	},
	{
		Key: SettingKeepAlive, Flag: "keep-alive", Label: "Keep-alive",
		Help:   "how long an idle worker above core stays, such as 60s",
		Metric: "keep_alive_seconds", MetricHelp: "How long an idle worker above the core size stays.",
		Kind: DurationSetting, off: neverOff,
	},
	{
		Key: SettingCoreTimeout, Flag: "core-timeout", Label: "Core time-out",
		Help:   "whether idle core workers end too",
		Metric: "core_timeout", MetricHelp: "1 if idle core workers end too, else 0.",
		Kind: SwitchSetting,
	},
	{
		Key: SettingGrowth, Flag: "growth", Label: "Growth",
		Help:   "whether a busy pool adds workers or queues first",
		Metric: "growth", MetricHelp: "1 for the pool's growth order, else 0.",
		Kind: ChoiceSetting, Choices: choices(Eager, QueueFirst),
		narrows: func(from, to Settings) bool { return to.Growth == QueueFirst && from.Growth != QueueFirst },
	},
	{
		Key: SettingRejection, Flag: "rejection", Label: "Rejection",
		Help:   "what a full pool does with a new task",
		Metric: "rejection", MetricHelp: "1 for the pool's rejection policy, else 0.",
		Kind: ChoiceSetting, Choices: choices(Abort, Block, CallerRuns, Discard, DiscardOldest),
		narrows: func(from, to Settings) bool {
			return to.Rejection != from.Rejection && (from.Rejection == Block || from.Rejection == CallerRuns)
		},
		loses: func(s Settings, e exposed) (risk, string) {
			switch {
			case e.neverFull:
			case s.Rejection == Abort:
				return refused, "refuse " + e.tasks + " when " + e.whenFull
			case s.Rejection == Discard || s.Rejection == DiscardOldest:
				return dropped, "accept " + e.tasks + " and drop them when " + e.whenFull
			}
			return lossless, ""
		},
	},
	{
		Key: SettingMaxQueueWait, Flag: "max-queue-wait", Label: "Max queue wait",
		Help:   "drop tasks that have waited this long, such as 500ms, or off",
		Metric: "max_queue_wait_seconds", MetricHelp: "How long a task may wait before it is dropped, or 0 for no limit.",
		Kind: DurationSetting, off: offAtZero,
		narrows: func(from, to Settings) bool {
			return to.MaxQueueWait > 0 && (from.MaxQueueWait == 0 || to.MaxQueueWait < from.MaxQueueWait)
		},
		loses: func(s Settings, _ exposed) (risk, string) {
			if s.MaxQueueWait <= 0 {
				return lossless, ""
			}
			return dropped, "drop tasks that have waited " + FormatSetting(s.MaxQueueWait)
		},
	},
	{
		Key: SettingRenewalDelay, Flag: "renewal-delay", Label: "Renewal delay",
		Help:   "the time between replaced workers, such as 1s, or off",
		Metric: "renewal_delay_seconds", MetricHelp: "The time between workers that a renewal replaces, or 0 if renewal is off.",
		Kind: DurationSetting, off: offBelowZero,
	},
	{
		Key: SettingAdaptive, Flag: "adaptive", Label: "Adaptive",
		Help:   "whether the pool finds its own limit, up to max, and sheds what would be too late",
		Metric: "adaptive", MetricHelp: "1 if the pool finds its own limit, else 0.",
		Kind: SwitchSetting, revision: adaptiveRevision,
		narrows: func(from, to Settings) bool { return to.Adaptive && !from.Adaptive },
		loses: func(s Settings, _ exposed) (risk, string) {
			if !s.Adaptive || s.Rejection == Block || s.Rejection == CallerRuns {
				return lossless, ""
			}
			return shed, "drop queued tasks that are likely to be too late for their callers"
		},
	},
	{
		Key: SettingPaused, Flag: "pause", Label: "Pause",
		Help:   "whether the pool accepts tasks but starts none",
		Metric: "paused", MetricHelp: "1 if the pool is paused, else 0.",
		Kind: SwitchSetting, revision: sharingRevision,
	},
	{
		Key: SettingNameLimits, Flag: "limit", Label: "Name limits",
		Help:   "the most workers for a task name, as NAME=N or NAME=off",
		Metric: "named_limit_workers", MetricHelp: "The most workers that tasks of this name may have, if it is limited.",
		Kind: NameLimitsSetting, revision: sharingRevision,
	},
})

// A SettingKey is the name of a setting in JSON.
type SettingKey string

// The keys of the settings.
const (
	SettingCore         SettingKey = "coreWorkers"
	SettingMax          SettingKey = "maxWorkers"
	SettingQueue        SettingKey = "queueCapacity"
	SettingKeepAlive    SettingKey = "keepAlive"
	SettingCoreTimeout  SettingKey = "coreTimeout"
	SettingGrowth       SettingKey = "growth"
	SettingRejection    SettingKey = "rejection"
	SettingMaxQueueWait SettingKey = "maxQueueWait"
	SettingRenewalDelay SettingKey = "renewalDelay"
	SettingAdaptive     SettingKey = "adaptive"
	SettingPaused       SettingKey = "paused"
	SettingNameLimits   SettingKey = "nameLimits"
)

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
