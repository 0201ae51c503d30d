package client

import (
	"strings"
	"testing"
)

func TestParseAddress(t *testing.T) {
	for want, forms := range map[string][]string{
		"ws://127.0.0.1:7070/ws": {
			"127.0.0.1:7070", ":7070", "7070", " :7070\r\n", "\ufeff127.0.0.1 : 7070\u00a0", "0.0.0.0:7070", "[::]:7070",
			"ws://127.0.0.1:7070", "HTTP://127.0.0.1:07070/", "http://:7070/ws/", "127.0.0.1:7070/ws#top",
		},
		"wss://shop.test:7070/ws":         {"Shop.TEST:7070"},
		"ws://localhost:7070/ws":          {"LocalHost:7070"},
		"wss://192.0.2.1:7070/ws":         {"192.0.2.1:7070"},
		"ws://shop.test/ws":               {"http://shop.test", "ws://shop.test:80"},
		"wss://shop.test/ws":              {"https://shop.test/", "WSS://shop.test:443", "shop.test:443"},
		"wss://shop.test/Admin/ws":        {"https://shop.test/Admin/ws"},
		"wss://shop.test:8080/a%20b/ws":   {"shop.test:8080/a b/ws", "shop.test:8080/a%20b/ws"},
		"ws://[::1]:7070/ws":              {"[::1]:7070", "http://[0:0::1]:7070"},
		"wss://[2001:db8::a]/ws":          {"wss://[2001:DB8::A]"},
		"wss://[fe80::1%25eth0]:7070/ws":  {"[fe80::1%eth0]:7070"},
		"wss://[2001:db8::443]:4443/ws":   {"wss://[2001:db8::443]:4443"},
		"wss://my_service.internal:81/ws": {"my_service.internal:81"},
	} {
		for _, typed := range append(forms, want) {
			if got, err := ParseAddress(typed); got != want || err != nil {
				t.Errorf("ParseAddress(%q) = %q, %v; want %q", typed, got, err, want)
			}
		}
	}
}

func TestParseAddressNamesTheFault(t *testing.T) {
	for typed, want := range map[string]string{
		"  ":                        "empty",
		"shop.test":                 "port is missing",
		"[::1]":                     "port is missing",
		"shop.test:":                "not a number",
		"shop.test:70000":           "not a number from 1 to 65535",
		":0":                        "not a number from 1 to 65535",
		"::1:7070":                  "brackets",
		"ftp://shop.test":           "not ws, wss, http or https",
		"ws://":                     "host is missing",
		"my shop:80":                "not a host name",
		"ws://me:hunter2@shop.test": "token separately",
		"shop.test:1?token=hunter2": "token separately",
	} {
		_, err := ParseAddress(typed)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseAddress(%q): %v; want %q, and no secret", typed, err, want)
		}
	}
}

func TestCAFileMeansTLS(t *testing.T) {
	if got, err := (Target{Addr: "shop.test:7070", CAFile: "ca.pem"}).URL(); got != "wss://shop.test:7070/ws" || err != nil {
		t.Errorf("URL = %q, %v", got, err)
	}
	if got, err := (Target{Addr: "shop.test:80", CAFile: "ca.pem"}).URL(); got != "wss://shop.test:80/ws" || err != nil {
		t.Errorf("URL = %q, %v", got, err)
	}
	if got, err := (Target{Addr: "http://shop.test", CAFile: "ca.pem"}).URL(); err == nil {
		t.Errorf("a plain URL with a CA file gives %q", got)
	}
}
