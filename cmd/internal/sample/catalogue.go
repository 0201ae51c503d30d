package sample

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The catalogue is a real sql.DB, whose driver only takes its time.
const (
	catalogue            = "catalogue"
	catalogueConnections = 6

	readProduct  = "SELECT * FROM products"
	reserveStock = "UPDATE stock"
)

func (s *shop) openCatalogue() {
	s.catalogue = sql.OpenDB(catalogueDriver{s})
	s.resetCatalogue()
}

func (s *shop) resetCatalogue() {
	s.catalogue.SetMaxOpenConns(catalogueConnections)
	s.catalogue.SetMaxIdleConns(catalogueConnections)
}

func (s *shop) showProduct(ctx context.Context) error {
	_, err := s.catalogue.ExecContext(ctx, readProduct)
	return err
}

// reserve does not wait for the index, so its pool is called but holds nobody up.
func (s *shop) reserve(ctx context.Context) error {
	if _, err := s.catalogue.ExecContext(ctx, reserveStock); err != nil {
		return err
	}
	return s.pools[search].Execute(ctx, call(10*time.Millisecond), pool.Named("update-index"))
}

// catalogueDriver is its own connector and connection.
type catalogueDriver struct{ shop *shop }

var errOnlyExec = errors.New("the sample's driver only executes statements")

func (d catalogueDriver) Driver() driver.Driver                        { return d }
func (d catalogueDriver) Open(string) (driver.Conn, error)             { return d, nil }
func (d catalogueDriver) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (catalogueDriver) Prepare(string) (driver.Stmt, error)            { return nil, errOnlyExec }
func (catalogueDriver) Begin() (driver.Tx, error)                      { return nil, errOnlyExec }
func (catalogueDriver) Close() error                                   { return nil }

func (d catalogueDriver) ExecContext(ctx context.Context, statement string, _ []driver.NamedValue) (driver.Result, error) {
	if sc := d.shop.scene.Load(); statement == reserveStock && sc.is(protocol.Hogged) {
		return driver.ResultNoRows, sc.await(ctx) // its row is locked
	}
	return driver.ResultNoRows, roundTrip(ctx, 50*time.Millisecond)
}
