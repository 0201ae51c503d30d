package cli

import "context"

// Await returns what call does, or ctx's error once that ends. It is for a call that waits
// for the user and cannot be stopped, which is left to end by itself or with the process.
func Await(ctx context.Context, call func() (string, error)) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
