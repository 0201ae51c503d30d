// Package libraries tests package source against the real libraries, which the
// root module must not depend on.
package libraries
