package upstream

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"
)

// DefaultURL is where SiYuan listens unless told otherwise.
const DefaultURL = "http://127.0.0.1:6806"

// Address is a checked base URL of the kernel.
type Address struct {
	base     string
	hostPort string
	tls      bool
}

// ParseAddress accepts http and https, a path prefix and a trailing slash. Empty means DefaultURL.
// Its errors do not quote the input, which may hold a password.
func ParseAddress(raw string) (Address, error) {
	parsed, err := url.Parse(cmp.Or(strings.TrimSpace(raw), DefaultURL))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Address{}, errors.New("SiYuan's address must be an http:// or https:// URL such as " + DefaultURL)
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return Address{}, errors.New("SiYuan's address must not hold a user name, a password, a query or a fragment")
	}
	address := Address{
		base: parsed.Scheme + "://" + parsed.Host + strings.TrimRight(parsed.EscapedPath(), "/"),
		tls:  parsed.Scheme == "https",
	}
	port := "80"
	if address.tls {
		port = "443"
	}
	address.hostPort = net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), port))
	return address, nil
}

func (a Address) String() string { return a.base }

// Reaches reports whether connecting to a would arrive at listener.
func (a Address) Reaches(listener *net.TCPAddr) bool {
	host, portText, _ := net.SplitHostPort(a.hostPort)
	if port, _ := net.LookupPort("tcp", portText); port != listener.Port {
		return false
	}
	resolved, _ := net.LookupIP(host)
	for _, ip := range resolved {
		if ip.Equal(listener.IP) || ip.IsUnspecified() || (listener.IP.IsUnspecified() && isLocal(ip)) {
			return true
		}
	}
	return false
}

func isLocal(ip net.IP) bool {
	own, _ := net.InterfaceAddrs()
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.Equal(ip) {
			return true
		}
	}
	return ip.IsLoopback()
}
