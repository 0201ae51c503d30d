package say_test

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

func TestWhatAnOlderOrLostAgentDoesNotSayOfErrorsIsUnknown(t *testing.T) {
	p := &viewer.Pool{Stale: true, Members: make([]viewer.Member, 3)}
	e := viewer.Errors{Panics: 2, Kinds: []viewer.ErrorKind{{Task: "pay", Total: 7, Share: 1, Known: true, Rate: 3, Instances: []string{"a", "b"}}}}
	want := say.ErrorRow{
		Task: "pay", Text: "(an older agent does not say why)", Count: "7", Share: "100%", Rate: human.Unknown, Last: human.Unknown, Where: "2 of 3",
	}
	if got := say.Errors(p, e, time.Time{})[0]; got != want {
		t.Errorf("row = %+v, want %+v", got, want)
	}
	if got := say.Panic(e, time.Time{}); got != "2 panics, whose stacks the agent does not send" {
		t.Errorf("the panics are %q", got)
	}
}
