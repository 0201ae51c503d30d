package keyring

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
)

func TestTokensStayUnderTheirServiceAndAddress(t *testing.T) {
	keyring.MockInit()
	const url = "wss://shop.test/ws"
	if err := (System{}).Set(t.Context(), url, "hunter2"); err != nil {
		t.Fatal(err)
	}
	stored, _ := keyring.Get("Lifeguard", url)
	if got, err := (System{}).Get(t.Context(), url); got != "hunter2" || stored != got || err != nil {
		t.Errorf("got %q, %v; the keyring has %q", got, err, stored)
	}
	err := System{}.Delete(t.Context(), url)
	if _, gone := keyring.Get("Lifeguard", url); err != nil || !errors.Is(gone, keyring.ErrNotFound) {
		t.Errorf("after Delete: %v, %v", err, gone)
	}
}

func TestALockedKeyringDoesNotOutlastTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		unlocked := make(chan struct{})
		defer close(unlocked)
		began := time.Now()
		_, err := cli.Await(ctx, func() (string, error) { <-unlocked; return "late", nil })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("%v after %v", err, time.Since(began))
		}
	})
}
