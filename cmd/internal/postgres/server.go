// Package postgres runs a throwaway PostgreSQL server for the drill and for
// tests. It listens only on a socket in a directory that nobody else can open.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	user = "lifeguard"
	port = "5432" // only a part of the socket's name

	startPatience = time.Minute
	stopPatience  = 30 * time.Second
)

// ErrNotInstalled says that there is no server to start.
var ErrNotInstalled = errors.New("PostgreSQL is not installed; scripts/setup.sh postgres installs it")

// A Server is a running PostgreSQL with one empty database.
type Server struct {
	Dir string // holds all that it writes

	stop   context.CancelFunc
	exited chan struct{}
}

// Start makes a cluster in a temporary directory, and returns once it answers.
func Start(ctx context.Context) (_ *Server, err error) {
	bin, err := programs()
	if err != nil {
		return nil, err
	}
	s := new(Server)
	if s.Dir, err = os.MkdirTemp("", "lifeguard-postgres-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	owner, err := handOver(s.Dir)
	if err != nil {
		return nil, err
	}
	command := func(ctx context.Context, program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, filepath.Join(bin, program), append([]string{"-D", "data"}, args...)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = s.Dir, []string{"LC_ALL=C"}, owner, stopPatience
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // at once, but with its children
		return cmd
	}
	if output, err := command(ctx, "initdb", "--username", user, "--auth", "trust", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", errors.Join(ctx.Err(), err), output)
	}

	running, stop := context.WithCancel(context.Background())
	s.stop = stop
	err = s.launch(command(running, "postgres", "-p", port, "-k", s.Dir, "-h", "", "-F", "-N", "500", "-B", "16MB", "-c", "autovacuum=off"))
	if err != nil {
		return nil, err
	}
	return s, s.awaitReady(ctx)
}

// programs finds the directory of the server's programs, which Debian keeps off the PATH.
func programs() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(found) == 0 {
		return "", ErrNotInstalled
	}
	return filepath.Dir(found[len(found)-1]), nil
}

func (s *Server) logPath() string { return filepath.Join(s.Dir, "log") }

func (s *Server) launch(cmd *exec.Cmd) error {
	log, err := os.Create(s.logPath())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the server has its own copy
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.exited = make(chan struct{})
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // if it ends early, its log says why
	}()
	return nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, s.URL())
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			log, _ := os.ReadFile(s.logPath())
			return fmt.Errorf("PostgreSQL did not start:\n%s", log)
		case <-ctx.Done():
			return fmt.Errorf("waiting for PostgreSQL: %w", errors.Join(ctx.Err(), err))
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// URL says how to connect. It leaves nothing to PGHOST and its like.
func (s *Server) URL() string {
	return "postgres://" + user + "@/postgres?" + url.Values{"host": {s.Dir}, "port": {port}, "sslmode": {"disable"}}.Encode()
}

// Close stops the server and removes its directory.
func (s *Server) Close() error {
	if s.stop != nil {
		s.stop()
	}
	if s.exited != nil {
		<-s.exited
	}
	return os.RemoveAll(s.Dir)
}
