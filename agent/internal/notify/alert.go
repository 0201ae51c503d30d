package notify

import (
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An Alert says that a condition began in a pool, or that it is over.
type Alert struct {
	App       string             `json:"app"`
	Host      string             `json:"host"`
	Pool      string             `json:"pool"`
	Time      time.Time          `json:"time"`
	Kind      protocol.AlertKind `json:"kind"`
	Verdict   protocol.Verdict   `json:"verdict,omitempty"` // the one that raised it, if one did
	Recovered bool               `json:"recovered"`
	Summary   string             `json:"summary"`
}

// String puts the alert on one line.
func (a Alert) String() string {
	state := "Alert"
	if a.Recovered {
		state = "Recovered"
	}
	return protocol.OneLine(fmt.Sprintf("%s: pool %s of %s on %s: %s", state, a.Pool, a.App, a.Host, a.Summary))
}
