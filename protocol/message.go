package protocol

import (
	"errors"
	"fmt"
	"time"
)

// Version is the wire version. It rises only when a reader of the previous
// version would misread a message.
const Version = 1

// Path is where an agent that runs its own server accepts viewers.
const Path = "/ws"

// HistoryParam is the query parameter in which a viewer says how much history
// it wants, as a Go duration. Without it the viewer gets all the kept frames;
// with "0", none. It gets the kept events either way.
const HistoryParam = "history"

// StepParam is the query parameter in which a viewer asks for past frames that
// are at least a Go duration apart, starting with the oldest.
const StepParam = "step"

// PoolParam is the query parameter in which a viewer names the one pool that it
// is about. Past frames then hold no other, and in live ones no other has Tasks.
const PoolParam = "pool"

// TasksParam is the query parameter in which a viewer says, with "0", that it
// wants frames without Tasks. They are most of a large frame.
const TasksParam = "tasks"

// Size limits on one WebSocket message, in bytes.
const (
	MaxMessageSize = 1 << 20  // from the agent
	MaxCommandSize = 16 << 10 // from a viewer
)

// MaxPools is the most pools that one agent serves.
const MaxPools = 2000

// MaxNameLength is the most bytes in the name of a pool, task or job.
const MaxNameLength = 200

// A Message is sent by the agent. One field besides Version is set.
//
// A connection starts with Hello and the newest Frame. The kept events and
// frames follow as Event and Past, oldest first, mixed with live messages, and
// then Synced.
type Message struct {
	Version int    `json:"v"`
	Hello   *Hello `json:"hello,omitempty"`
	Frame   *Frame `json:"frame,omitempty"`
	Past    *Frame `json:"past,omitempty"`
	Event   *Event `json:"event,omitempty"`
	Reply   *Reply `json:"reply,omitempty"`
	Synced  bool   `json:"synced,omitempty"`
}

// Hello says which process a viewer has reached.
type Hello struct {
	Name      string        `json:"name"`
	Host      string        `json:"host"`
	PID       int           `json:"pid"`
	Run       string        `json:"run"` // differs for each start of an agent
	Started   time.Time     `json:"started"`
	GoVersion string        `json:"goVersion"`
	Interval  time.Duration `json:"interval"` // between frames
	ViewOnly  bool          `json:"viewOnly,omitempty"`
	StateFile StateFile     `json:"stateFile,omitempty"` // empty if the agent has none
}

// StateFile says what an agent found as it started.
type StateFile string

// What became of a state file.
const (
	StateRead       StateFile = "read" // or it did not exist yet
	StateUnreadable StateFile = "unreadable"
)

// ErrMalformed matches the error for a message that cannot be used. The
// messages after it may be good.
var ErrMalformed = errors.New("malformed message")

// A VersionError says that the other side speaks another wire version.
type VersionError struct{ Got int }

func (e *VersionError) Error() string {
	if e.Got > Version {
		return fmt.Sprintf("got protocol version %d, but this program speaks version %d; upgrade this program", e.Got, Version)
	}
	return fmt.Sprintf("got protocol version %d, but this program speaks version %d; upgrade the other side", e.Got, Version)
}
