package viewer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// relabel gives each instance the shortest label that tells it from the others.
func relabel(instances []*instance) {
	left := withoutTwins(instances)
	for _, in := range instances {
		in.label = protocol.OneLine(in.name()) // which is all that a twin gets
	}
	for _, form := range []func(*instance) string{
		func(in *instance) string { return in.name() },
		func(in *instance) string { return in.qualified("on", in.host()) },
		func(in *instance) string { return in.qualified("pid", in.pid()) },
		func(in *instance) string { return in.qualified("at", in.place()) },
		func(in *instance) string { return fmt.Sprintf("%s #%d", in.name(), slices.Index(instances, in)+1) },
	} {
		uses := make(map[string]int, len(left))
		for _, in := range left {
			in.label = protocol.OneLine(form(in))
			uses[in.label]++
		}
		left = slices.DeleteFunc(left, func(in *instance) bool { return uses[in.label] == 1 })
	}
}

func (in *instance) name() string {
	if e := in.target.Entry(); e != nil {
		return e.Name
	}
	return cmp.Or(in.hello.Name, in.target.Addr, string(in.id))
}

// place is where it is dialled.
func (in *instance) place() string {
	if in.seat != nil && in.seat.of.spread {
		return in.seat.pin.Addr().String()
	}
	return in.target.Addr
}

func (in *instance) host() string {
	if e := in.target.Entry(); e != nil {
		return cmp.Or(in.hello.Host, e.Host)
	}
	return in.hello.Host
}

func (in *instance) pid() string {
	if e := in.target.Entry(); e != nil {
		return fmt.Sprint(e.PID)
	}
	if in.hello.PID == 0 {
		return ""
	}
	return fmt.Sprint(in.hello.PID)
}

func (in *instance) qualified(word, detail string) string {
	if detail == "" {
		return in.name()
	}
	return in.name() + " " + word + " " + detail
}
