package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	dashboardFile = "../../assets/grafana/lifeguard.json"
	rulesFile     = "../../assets/prometheus/alerts.yml"
	ruleTestsFile = "../../assets/prometheus/alerts_test.yml"
)

func program(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skipf("%v; Debian has it in the package prometheus", err)
	}
	return exec.CommandContext(t.Context(), name, args...)
}

func succeeds(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %v\n%s", cmd.Args, err, out)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func get(t *testing.T, address string) (body string, status int) {
	t.Helper()
	resp, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), resp.StatusCode
}

func TestAlertRules(t *testing.T) {
	succeeds(t, program(t, "promtool", "check", "rules", rulesFile))
	succeeds(t, program(t, "promtool", "test", "rules", ruleTestsFile))
	tests := string(read(t, ruleTestsFile))
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(string(read(t, rulesFile)), -1) {
		if !strings.Contains(tests, "- alertname: "+alert[1]+"\n") {
			t.Errorf("%s has no test", alert[1])
		}
	}
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	check := program(t, "promtool", "check", "metrics")
	greeting, _ := start(t, "--quiet", "--metrics", "127.0.0.1:0")
	page, _ := get(t, find(t, `Metrics are at (\S+)`, greeting))
	check.Stdin = strings.NewReader(page)
	succeeds(t, check)

	// The rules' own tests make up their series, so they would miss a renamed one.
	for _, name := range regexp.MustCompile(`lifeguard_pool_\w+`).FindAllString(string(read(t, rulesFile)), -1) {
		if !strings.Contains(page, "\n"+name+"{") {
			t.Errorf("the rules use %s, which is not exported", name)
		}
	}
}

// startPrometheus returns the URL of a Prometheus that scrapes target.
func startPrometheus(t *testing.T, target string) string {
	dir := t.TempDir()
	config := filepath.Join(dir, "prometheus.yml")
	cmd := program(t, "prometheus", "--config.file", config, "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", "127.0.0.1:0")
	yaml := fmt.Sprintf("scrape_configs: [{job_name: demo, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]\n", target)
	if err := os.WriteFile(config, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it was killed

	// It logs the port that it got, and little after it is ready.
	var log string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		log += lines.Text() + "\n"
		if strings.Contains(log, "Listening on") && strings.Contains(log, "ready to receive") {
			break
		}
	}
	return "http://" + find(t, `Listening on.* address=(127\.0\.0\.1:\d+)`, log)
}

// dashboardQueries returns the panels' queries and the variables' as PromQL.
func dashboardQueries(t *testing.T) []string {
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	if err := json.Unmarshal(read(t, dashboardFile), &dashboard); err != nil {
		t.Fatal(err)
	}
	var queries []string
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Error("a panel has no query")
		}
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	for _, v := range dashboard.Templating.List {
		if v.Type == "query" {
			selector, label := find(t, `^label_values\((.*), \w+\)$`, v.Query), find(t, `(\w+)\)$`, v.Query)
			queries = append(queries, fmt.Sprintf(`%s and %s{%s!=""}`, selector, find(t, `^(\w+)`, selector), label))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries
}

func TestEveryDashboardQueryReturnsData(t *testing.T) {
	greeting, _ := start(t, "--quiet", "--metrics", "127.0.0.1:0")
	server := startPrometheus(t, find(t, `Metrics are at http://(\S+)/`, greeting))
	variables := strings.NewReplacer("$job", "demo", "$instance", ".*", "$pool", ".*", "$__rate_interval", "1m")
	hasData := func(query string) bool {
		body, status := get(t, server+"/api/v1/query?query="+url.QueryEscape(variables.Replace(query)))
		if status != http.StatusOK {
			t.Fatalf("%s: %s", query, body)
		}
		return regexp.MustCompile(`"value":\[[\d.]+,"\d`).MatchString(body) // a number, not NaN
	}

	empty := dashboardQueries(t)
	t.Logf("%d queries", len(empty))
	for began := time.Now(); len(empty) > 0; time.Sleep(250 * time.Millisecond) {
		if empty = slices.DeleteFunc(empty, hasData); time.Since(began) > time.Minute {
			t.Fatalf("no data for:\n%s", strings.Join(empty, "\n"))
		}
	}
}

func TestTheDashboardShowsAStuckPoolAsFullyUsed(t *testing.T) {
	queries := dashboardQueries(t)
	i := slices.IndexFunc(queries, func(q string) bool {
		return strings.Contains(q, "lifeguard_pool_busy_seconds_total") && strings.Contains(q, "lifeguard_pool_max_workers")
	})
	if i < 0 {
		t.Fatal("the dashboard has no query for utilisation")
	}
	query := strings.NewReplacer("$job", ".*", "$instance", ".*", "$pool", ".*", "$__rate_interval", "2m").Replace(queries[i])
	file := filepath.Join(t.TempDir(), "stuck.yml")
	if err := os.WriteFile(file, fmt.Appendf(nil, `
tests:
  - interval: 1m
    input_series:
      - {series: 'lifeguard_pool_max_workers{pool="p"}', values: 4+0x5}
      - {series: 'lifeguard_pool_busy_seconds_total{pool="p"}', values: 0+240x5}
      - {series: 'lifeguard_pool_run_seconds_sum{pool="p"}', values: 0+0x5}
      - {series: 'lifeguard_pool_max_workers{pool="adaptive"}', values: 100+0x5}
      - {series: 'lifeguard_pool_adaptive_limit_workers{pool="adaptive"}', values: 2+0x5}
      - {series: 'lifeguard_pool_busy_seconds_total{pool="adaptive"}', values: 0+120x5}
    promql_expr_test:
      - {expr: %q, eval_time: 5m, exp_samples: [{labels: '{pool="p"}', value: 1}, {labels: '{pool="adaptive"}', value: 1}]}
`, query), 0o600); err != nil {
		t.Fatal(err)
	}
	succeeds(t, program(t, "promtool", "test", "rules", file))
}
