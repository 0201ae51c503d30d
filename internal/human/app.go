package human

import "regexp"

// generated is a character of the suffixes that Kubernetes makes up. It has no
// vowels, so that they spell no word.
const generated = `[bcdfghjklmnpqrstvwxz24-9]`

var (
	// A Deployment's pod, or a numbered replica such as a StatefulSet's.
	replicaName = regexp.MustCompile(`^(.+?)(?:-` + generated + `{6,10}-` + generated + `{5}|[-_.# ]+\d+)$`)
	// The pod of a DaemonSet or a Job. "proxy-https" looks the same.
	podName = regexp.MustCompile(`^(.+)-` + generated + `{5}$`)
)

// AppOf returns the application that an agent's name stands for: the name
// without what tells replicas apart, as in "shop-2" or "shop-7d9f8b6c5d-x2x9k".
func AppOf(name, host string) string {
	parts := replicaName.FindStringSubmatch(name)
	if parts == nil && name == host { // a pod's name is its host's
		parts = podName.FindStringSubmatch(name)
	}
	if parts == nil {
		return name
	}
	return parts[1]
}
