package ctl

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// completePool offers the pools of the agents that the flags so far choose.
func (o *options) completePool(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return offer(nil, typed)
	}
	o.timeout = min(o.timeout, time.Second)
	s := &session{console: &console{log: cmd.ErrOrStderr()}, options: o} // never asks
	defer s.close()
	if err := s.open(cmd.Context(), needs{history: noHistory, anyLocal: true}); err != nil {
		return offer(nil, typed)
	}
	return offer(s.poolNames(), typed)
}

func completeApp(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	entries, _ := discovery.List() // then there is nothing to offer
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return offer(slices.Compact(names), typed)
}

func completeAddr(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var addrs []string
	if saved, err := viewer.OpenSaved(""); err == nil {
		for _, c := range saved.List() {
			addrs = append(addrs, c.Addr)
		}
	}
	return offer(addrs, typed)
}

// offer leaves out names that the shell would run or the terminal obey:
// completion scripts expand the words that they are given.
func offer(words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return slices.DeleteFunc(words, func(word string) bool {
		return !strings.HasPrefix(word, typed) || protocol.OneLine(word) != word || strings.ContainsAny(word, "$`<>")
	}), cobra.ShellCompDirectiveNoFileComp
}
