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
	unknown := say.Cell{Text: human.Unknown, Unknown: true}
	want := say.ErrorRow{
		Task: "pay", Text: "(an older agent does not say why)", Where: "2 of 3",
		Count: say.Cell{Text: "7", Value: 7}, Share: say.Cell{Text: "100%", Value: 1}, Rate: unknown, Last: unknown,
	}
	if got := say.Errors(p, e, time.Time{})[0]; got != want {
		t.Errorf("row = %+v, want %+v", got, want)
	}
	if got := say.Panic(e, time.Time{}); got != "2 panics, whose stacks the agent does not send" {
		t.Errorf("the panics are %q", got)
	}
}
