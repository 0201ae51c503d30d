// Package agent lets an operator watch and change an application's pools while
// it runs.
//
//	a, err := agent.Start(agent.Config{}, orders, mail)
//	if err != nil {
//		return err
//	}
//	defer a.Close()
//
// With no settings the agent listens on a free port of 127.0.0.1, makes up a
// token, and leaves both where the monitor and lifeguardctl of the same user
// find them. [New] makes an agent for the application's own HTTP server instead.
//
// Diagnosis, alerts and trials run in the agent, so they work with no viewer and
// every viewer sees the same. [Agent.Watch] adds sources other than Lifeguard's
// own pools. The agent's memory is bounded, it never waits for
// a viewer, and no panic escapes it.
package agent
