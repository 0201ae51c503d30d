package viewer

import (
	"reflect"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// skewNoticed is above the time that a frame spends on a slow link, as a rule.
const skewNoticed = 5 * time.Second

// A clock moves the times of an agent whose clock is off to this machine's, so
// that it lines up with the rest of a fleet. The correction is fixed for a run.
type clock struct {
	timeout time.Duration // of the link; a user who allows a longer one expects frames that are as late

	mu       sync.Mutex // a recording's link shares the clock
	run      string
	interval time.Duration // between the run's frames
	measured bool
	skew     time.Duration
}

func (c *clock) ahead() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.skew
}

func (c *clock) measure(m protocol.Message) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case m.Hello != nil && m.Hello.Run != c.run:
		c.run, c.interval, c.measured, c.skew = m.Hello.Run, max(m.Hello.Interval, 0), false, 0
	case m.Frame != nil && !c.measured && timed(m.Frame):
		c.measured = true
		// The first frame is the newest that the agent had, so it may be an interval old.
		if skew := time.Until(m.Frame.Time); skew > skewNoticed || -skew-c.interval > max(skewNoticed, c.timeout) {
			c.skew = skew.Round(time.Millisecond)
		}
	}
	return c.skew
}

// correcting returns a receiver for one link that passes its messages on to
// next with their times put right.
func (c *clock) correcting(next func(protocol.Message)) func(protocol.Message) {
	var hello protocol.Message
	var helloSkew time.Duration
	return func(m protocol.Message) {
		skew := c.measure(m)
		if m.Hello != nil {
			hello, helloSkew = m, skew
		} else if hello.Hello != nil && skew != helloSkew {
			// The skew is measured on the first frame, which comes after the hello.
			helloSkew = skew
			next(shifted(hello, -skew))
		}
		next(shifted(m, -skew))
	}
}

// shifted returns a message or a reply with every time in it moved. The original stays as it is.
func shifted[T protocol.Message | protocol.Reply](m T, by time.Duration) T {
	if by != 0 {
		shift(reflect.ValueOf(&m).Elem(), by)
	}
	return m
}

// shift copies what v points to before it changes that.
func shift(v reflect.Value, by time.Duration) {
	switch {
	case !v.CanSet() || v.IsZero():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(v.Interface().(time.Time).Add(by)))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields describes each field too, which takes several times as long
			shift(v.Field(i), by)
		}
	case v.Kind() == reflect.Pointer:
		original := v.Elem()
		v.Set(reflect.New(original.Type()))
		v.Elem().Set(original)
		shift(v.Elem(), by)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			shift(v.Index(i), by)
		}
	}
}
