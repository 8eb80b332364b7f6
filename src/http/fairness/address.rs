//! Identifies a client by its network address.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// An IPv4 address or an IPv6 /64 network, which is what one subscriber gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientAddress(IpAddr);

impl From<IpAddr> for ClientAddress {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

impl ClientAddress {
    /// Follows `X-Forwarded-For` from right to left while each hop is in `trusted_proxies`.
    /// Entries further left come from the client, which can forge them.
    pub(super) fn resolve_forwarded(
        mut address: IpAddr,
        headers: &HeaderMap,
        trusted_proxies: &[IpNet],
    ) -> Self {
        let is_trusted = |address: IpAddr| {
            let mut networks = trusted_proxies.iter();
            networks.any(|network| network.contains(&address.to_canonical()))
        };
        if is_trusted(address) {
            let lists = headers.get_all("x-forwarded-for").into_iter().rev();
            let hops = lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b','));
            for hop in hops.map_while(parse_hop) {
                address = hop;
                if !is_trusted(hop) {
                    break;
                }
            }
        }
        address.into()
    }
}

/// Some proxies append the client's port.
fn parse_hop(bytes: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(bytes).ok()?.trim();
    let with_port = |_| text.parse().map(|address: SocketAddr| address.ip());
    text.parse().or_else(with_port).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_rightmost_untrusted_hop() {
        let trusted_proxies = ["10.0.0.0/8".parse().unwrap()];
        for (peer, lists, expected) in [
            ("192.0.2.1", &["192.0.2.2"][..], "192.0.2.1"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.9, 192.0.2.2, 10.0.0.2"], "192.0.2.2"),
            ("10.0.0.1", &["192.0.2.9", "192.0.2.2:4711"], "192.0.2.2"),
            ("10.0.0.1", &["192.0.2.9, unknown"], "10.0.0.1"),
            ("::ffff:10.0.0.1", &["2001:db8::1"], "2001:db8::2"),
        ] {
            let mut headers = HeaderMap::new();
            for list in lists {
                headers.append("x-forwarded-for", list.parse().unwrap());
            }
            assert_eq!(
                ClientAddress::resolve_forwarded(peer.parse().unwrap(), &headers, &trusted_proxies),
                expected.parse::<IpAddr>().unwrap().into(),
                "{peer} {lists:?}"
            );
        }
    }
}
