package ctl

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// completePool offers the pools of the agents that the flags so far choose.
func (o *options) completePool(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return offer(nil, typed)
	}
	return offer(each(o.glance(cmd, nil), func(p viewer.Pool) string { return p.Name }), typed)
}

// completeTask offers the task names of the pool that args name.
func (o *options) completeTask(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if len(args) > 0 {
		pools, _ := viewer.FindPool(args[0], o.glance(cmd, args)) // then there is nothing to offer
		names = slices.Concat(each(pools, func(p viewer.Pool) []string { return p.TaskNames() })...)
	}
	return offer(slices.DeleteFunc(names, func(name string) bool { return name == "" }), typed)
}

// glance returns the chosen agents' pools if they are to be had in a moment, or
// within a --timeout that is given, with no question asked.
func (o *options) glance(cmd *cobra.Command, args []string) []viewer.Pool {
	if !cmd.Flags().Changed("timeout") {
		o.timeout = time.Second
	}
	s := &session{console: &console{log: cmd.ErrOrStderr()}, options: o}
	defer s.close()
	if err := s.open(cmd.Context(), needs{history: noHistory, anyLocal: true, focused: true, brief: true}, args); err != nil {
		return nil
	}
	return s.Pools()
}

func completeApp(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	entries, _ := discovery.List() // then there is nothing to offer
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return offer(names, typed)
}

func (o *options) completeAddr(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var addrs []string
	if connections, err := saved.Open("", o.keyring); err == nil {
		for _, c := range connections.List() {
			addrs = append(addrs, c.Addr)
		}
	}
	return offer(addrs, typed)
}

// offer leaves out names that the shell would run or the terminal obey:
// completion scripts expand the words that they are given.
func offer(words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool {
		return !strings.HasPrefix(word, typed) || protocol.OneLine(word) != word || strings.ContainsAny(word, "$`<>")
	}), cobra.ShellCompDirectiveNoFileComp
}
