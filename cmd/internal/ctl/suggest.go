package ctl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// flagsFor returns those that choose just some instances.
func (s *session) flagsFor(ids []viewer.ID) string {
	var flags []string
	for _, id := range ids {
		in, _ := s.Instance(id)
		// A local application that is followed through restarts has no flag from the start.
		if flag := cmp.Or(s.dialled[in.Origin].flag, fmt.Sprint("--app ", in.Hello.PID)); !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
		if s.only != nil || slices.ContainsFunc(s.Instances(), func(other viewer.Instance) bool { return other.Origin == in.Origin && other.ID != id }) {
			flags = append(flags, "--only "+in.IP.String())
		}
	}
	return strings.Join(flags, " ")
}

// suggest returns a command about a pool that reaches the same agents. It has no token.
func (o *options) suggest(command, pool string) string {
	words := []string{"lifeguardctl", command, pool}
	for _, addr := range o.addrs {
		words = append(words, "--addr", addr)
	}
	for _, app := range o.apps {
		words = append(words, "--app", app)
	}
	for _, ip := range o.only {
		words = append(words, "--only", ip.String())
	}
	if o.ca != "" {
		words = append(words, "--ca", o.ca)
	}
	for i, given := range []bool{o.all, o.saved, o.oneApp} {
		if given {
			words = append(words, []string{"--all", "--saved", "--one-app"}[i])
		}
	}
	return strings.Join(each(words, quoted), " ")
}

// suggestOn is suggest for one instance, so that the rest of a fleet is left as it is.
func (s *session) suggestOn(id viewer.ID, command, pool string) string {
	if !s.fleet() {
		return s.suggest(command, pool)
	}
	return (&options{ca: s.ca}).suggest(command, pool) + " " + s.flagsFor([]viewer.ID{id})
}

var shellSafe = regexp.MustCompile(`^[\w./:@=+,-]+$`)

// quoted makes text one word of a command that the user may paste into a shell.
func quoted(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
