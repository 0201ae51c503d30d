package cli

import (
	"os"
	"os/user"
	"strings"
)

// The variables that stand in for --addr and --token.
const (
	AddrEnv  = "LIFEGUARD_ADDR"
	TokenEnv = "LIFEGUARD_TOKEN"
)

// EnvAddrs returns the addresses in [AddrEnv], or nil if it is blank.
func EnvAddrs() []string {
	list := os.Getenv(AddrEnv)
	if strings.TrimSpace(list) == "" {
		return nil
	}
	return strings.Split(list, ",")
}

// ViewerName is who an agent's log says made a change: the user, and the program.
func ViewerName(program string) string {
	if u, err := user.Current(); err == nil {
		return u.Username + " (" + program + ")"
	}
	return program
}
