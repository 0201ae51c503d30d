package protocol

// An Alert says that a condition began, or that it is over.
type Alert struct {
	Kind      AlertKind `json:"kind"`
	Verdict   Verdict   `json:"verdict,omitempty"` // the one that raised it, if one did
	Recovered bool      `json:"recovered,omitempty"`
	Muted     bool      `json:"muted,omitempty"` // it is only logged; it comes again without this if it outlasts the mute
	Summary   string    `json:"summary"`
}

// AlertKind names the condition of an alert.
type AlertKind string

// The conditions.
const (
	AlertQueueWait  AlertKind = "queue-wait"
	AlertRejections AlertKind = "rejections"
	AlertStall      AlertKind = "stall"
	AlertVerdict    AlertKind = "verdict"
)
