// Package keyring keeps tokens in the operating system's keyring.
package keyring

import (
	"context"

	"github.com/zalando/go-keyring"
)

const service = "Lifeguard"

// System is the user's keyring. An agent's URL is the account.
type System struct{}

// Get returns the token of url.
func (System) Get(ctx context.Context, url string) (string, error) {
	return until(ctx, func() (string, error) { return keyring.Get(service, url) })
}

// Set keeps the token of url.
func (System) Set(ctx context.Context, url, token string) error {
	_, err := until(ctx, func() (string, error) { return "", keyring.Set(service, url, token) })
	return err
}

// Delete forgets the token of url.
func (System) Delete(ctx context.Context, url string) error {
	_, err := until(ctx, func() (string, error) { return "", keyring.Delete(service, url) })
	return err
}

// until returns when ctx ends. A call that waits for a locked keyring cannot be
// stopped, so it is left to end with its prompt, or with the process.
func until(ctx context.Context, call func() (string, error)) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var token string
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return token, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
