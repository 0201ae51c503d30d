// Package savedtest has a keyring for tests.
package savedtest

import (
	"context"
	"errors"
	"sync"
)

// A Keyring keeps tokens in memory. The zero value is empty and unlocked.
type Keyring struct {
	Locked bool  // every call waits until its ctx ends
	Err    error // every call fails, as where the system has no keyring

	tokens sync.Map
}

// Get returns the token of url.
func (k *Keyring) Get(ctx context.Context, url string) (string, error) {
	if err := k.open(ctx); err != nil {
		return "", err
	}
	token, _ := k.tokens.Load(url)
	if token, ok := token.(string); ok {
		return token, nil
	}
	return "", errors.New("no such token")
}

// Set keeps the token of url.
func (k *Keyring) Set(ctx context.Context, url, token string) error {
	err := k.open(ctx)
	if err == nil {
		k.tokens.Store(url, token)
	}
	return err
}

// Delete forgets the token of url.
func (k *Keyring) Delete(ctx context.Context, url string) error {
	err := k.open(ctx)
	if err == nil {
		k.tokens.Delete(url)
	}
	return err
}

func (k *Keyring) open(ctx context.Context) error {
	if k.Locked {
		<-ctx.Done()
		return ctx.Err()
	}
	return k.Err
}
