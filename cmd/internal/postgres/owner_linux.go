package postgres

import (
	"os"
	"syscall"
)

// nobody is the user and the group of a server that root starts, since
// PostgreSQL will not run as root.
const nobody = 65534

// handOver gives dir to the server's user, and says how to run a program as
// that user. The program ends with this process, and leaves Ctrl-C to it.
func handOver(dir string) (*syscall.SysProcAttr, error) {
	attr := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return attr, nil
	}
	attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return attr, os.Chown(dir, nobody, nobody)
}
