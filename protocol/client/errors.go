package client

import (
	"errors"
	"fmt"
)

// The ways in which a command gets no reply.
var (
	// ErrNotConnected says that the command was not sent.
	ErrNotConnected = errors.New("not connected to the agent, so nothing was sent")
	// ErrOutcomeUnknown is matched by every error that follows a sent command.
	ErrOutcomeUnknown = errors.New("it may or may not have taken effect")
	// ErrSilent says that the reply did not come in time.
	ErrSilent = fmt.Errorf("the agent did not answer the command; %w", ErrOutcomeUnknown)
	// ErrDropped says that the connection ended before the reply.
	ErrDropped = fmt.Errorf("the link dropped before the agent answered; %w", ErrOutcomeUnknown)
)

// The ways in which a connection is turned down. Trying again is unlikely to help.
var (
	// ErrRefused is matched when the other side is there but will not do: it
	// turns the viewer away, is not trusted, or is not an agent of this version.
	ErrRefused = errors.New("refused")
	// ErrToken is the refusal of a missing or wrong token.
	ErrToken = fmt.Errorf("%w: the token is missing or wrong", ErrRefused)

	errNoAgent = fmt.Errorf("%w: no agent answers at this path", ErrRefused)
)
