// Package keyring keeps tokens in the operating system's keyring.
package keyring

import (
	"context"

	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
)

const service = "Lifeguard"

// System is the user's keyring. An agent's URL is the account. A locked
// one may wait for the user, so each method returns when ctx ends.
type System struct{}

// Get returns the token of url.
func (System) Get(ctx context.Context, url string) (string, error) {
	return cli.Await(ctx, func() (string, error) { return keyring.Get(service, url) })
}

// Set keeps the token of url.
func (System) Set(ctx context.Context, url, token string) error {
	_, err := cli.Await(ctx, func() (string, error) { return "", keyring.Set(service, url, token) })
	return err
}

// Delete forgets the token of url.
func (System) Delete(ctx context.Context, url string) error {
	_, err := cli.Await(ctx, func() (string, error) { return "", keyring.Delete(service, url) })
	return err
}
