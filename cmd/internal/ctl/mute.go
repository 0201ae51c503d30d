package ctl

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
)

func (o *options) mute() *cobra.Command {
	length := change.UsualMute
	cmd := o.muting(&length, &cobra.Command{
		Use:   "mute POOL",
		Short: "Have a pool's new alerts disturb nobody for a time",
		Long: `Keep a pool's new alerts from the webhook, OnAlert and every viewer's desktop.
They are still logged, and one that still fires when the mute ends is sent then.
An alert that was sent before gets its recovery notice.`,
		Example: `  lifeguardctl mute orders
  lifeguardctl mute orders --for 15m --all`,
	})
	cmd.Flags().Var((*durationFlag)(&length), "for", "how long, up to 24h")
	return cmd
}

func (o *options) unmute() *cobra.Command {
	return o.muting(new(time.Duration), &cobra.Command{
		Use:   "unmute POOL",
		Short: "End a mute early",
		Example: `  lifeguardctl unmute orders
  lifeguardctl unmute orders --all`,
	})
}

func (o *options) muting(length *time.Duration, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), o.completePool
	cmd.RunE = o.run(needs{history: noHistory, brief: true}, func(ctx context.Context, s *session, args []string) error {
		return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan { return change.Mute(p, *length) })
	})
	return o.changing(cmd)
}
