package source_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func sample(t *testing.T, s source.Source) protocol.Pool {
	t.Helper()
	p, err := s.Sample()
	if err != nil {
		t.Fatal(err)
	}
	p.Revision = protocol.Revision
	return p
}

func TestEachFigureIsUnknownUntilItIsGiven(t *testing.T) {
	lacking := func(f source.Figures) int {
		p := sample(t, source.Func("own", func() source.Figures { return f }))
		return len(p.Lacks.Figures) + len(p.Lacks.Settings)
	}
	all := len(protocol.AllFigures()) + len(protocol.AllSettings())
	if got := lacking(source.Figures{}); got != all {
		t.Errorf("with no figures it lacks %d of %d", got, all)
	}
	for field := range reflect.TypeFor[source.Figures]().Fields() {
		if field.Type.Kind() == reflect.Pointer {
			var f source.Figures
			reflect.ValueOf(&f).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
			if got := lacking(f); got != all-1 {
				t.Errorf("with %s it lacks %d of %d", field.Name, got, all)
			}
		}
	}
}

func TestAChannelIsReadAsWhatItServesAs(t *testing.T) {
	ch := make(chan int, 8)
	for i := range 3 {
		ch <- i
	}
	if p := sample(t, source.Queue("c", ch)); p.Queued != 3 || p.Settings.QueueCapacity != 8 || p.Reports(protocol.FigureActive) {
		t.Errorf("as a queue: %+v", p)
	}
	if p := sample(t, source.Semaphore("c", ch)); p.Active != 3 || p.Settings.MaxWorkers != 8 || p.Reports(protocol.FigureQueued) {
		t.Errorf("as a semaphore: %+v", p)
	}
	if p := sample(t, source.Tokens("c", ch)); p.Active != 5 || len(ch) != 3 {
		t.Errorf("as tokens: %+v", p)
	}
	frames := source.Tokens("c", ch, source.WaitsIn("main.take")).(source.Awaited).WaitFrames()
	if !slices.Equal(frames, []string{"main.take"}) {
		t.Errorf("frames = %q", frames)
	}
}

func TestANegativeSizeIsAnErrorAndNotAFigure(t *testing.T) {
	_, err := source.Func("own", func() source.Figures { return source.Figures{Max: new(-1)} }).Sample()
	if err == nil || !strings.Contains(err.Error(), "source.Unlimited") {
		t.Errorf("err = %v", err)
	}
}

func TestAResizeYieldsToTheApplicationAndReportsItsRefusal(t *testing.T) {
	size, refusal := 4, errors.New("too many")
	s := source.ResizableFunc("own", func() source.Figures { return source.Figures{Max: new(size)} }, func(n int) error {
		if n > 10 {
			return refusal
		}
		size = n
		return nil
	}).(source.Tunable)
	for _, tt := range []struct {
		from, to, want int
		err            error
	}{{4, 8, 8, nil}, {4, 6, 8, nil}, {8, 11, 8, refusal}} {
		swapped, err := s.Swap(protocol.Settings{MaxWorkers: tt.from}, protocol.Settings{MaxWorkers: tt.to})
		if size != tt.want || swapped != (tt.to == tt.want) || !errors.Is(err, tt.err) {
			t.Errorf("%+v: size %d, swapped %v, err %v", tt, size, swapped, err)
		}
	}
}

func TestWatchNamesWhatIsWrongWithASource(t *testing.T) {
	a, err := agent.New(agent.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	for _, tt := range []struct {
		source source.Source
		want   string
	}{
		{source.SQL("x", nil), "the *sql.DB is nil"},
		{source.Ants("x", nil), "the pool is nil"},
		{source.Pond("x", nil), "the pool is nil"},
		{source.Pgx[source.PgxStat]("x", nil), "the pool is nil"},
		{source.Queue("x", make(chan int)), "has no buffer"},
		{source.Semaphore[int]("x", nil), "the channel is nil"},
		{source.Func("x", nil), "its function is nil"},
		{source.ResizableFunc("x", func() source.Figures { return source.Figures{} }, nil), "functions is nil"},
	} {
		if err := a.Watch(tt.source); err == nil || !strings.Contains(err.Error(), tt.want) || !strings.Contains(err.Error(), `"x"`) {
			t.Errorf("err = %v, want %q", err, tt.want)
		}
	}
}
