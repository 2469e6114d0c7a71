//! Who is at the other end of a connection, and how many connections they hold.

use std::any::Any;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use actix_web::HttpRequest;
use actix_web::dev::Extensions;
use actix_web::rt::net::TcpStream;
use ipnet::IpNet;
use socket2::SockRef;

use crate::service::Result;
use crate::service::capacity::busy;
use crate::sync::KeyedSemaphore;

pub struct Peers {
    /// Only these are believed about whom they forward for.
    proxies: Vec<IpNet>,
    connections: KeyedSemaphore<IpAddr>,
}

/// Marks a connection beyond its address's limit. Its first request is refused and closes it.
struct OneTooMany;

/// A second handle on a connection, by which a handler's thread can see that it has been closed.
#[derive(Clone)]
struct Watched(Arc<std::net::TcpStream>);

/// Tells whether the request's sender has closed the connection, of which actix tells no handler.
pub(super) fn hang_up_of(http: &HttpRequest) -> Arc<dyn Fn() -> bool + Send + Sync> {
    let watched = http.conn_data::<Watched>().cloned();
    // The socket does not block, so this only looks.
    Arc::new(
        move || match watched.as_ref().map(|it| it.0.peek(&mut [0])) {
            Some(Ok(bytes)) => bytes == 0,
            Some(Err(error)) => {
                ![ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind())
            }
            None => false,
        },
    )
}

impl Peers {
    pub fn new(proxies: Vec<IpNet>, connections_per_address: usize) -> Self {
        Self {
            proxies,
            connections: KeyedSemaphore::new(connections_per_address),
        }
    }

    fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies
            .iter()
            .any(|network| network.contains(&address))
    }

    pub fn count(&self, connection: &dyn Any, data: &mut Extensions) {
        let stream = connection.downcast_ref::<TcpStream>();
        if let Some(Ok(socket)) = stream.map(|it| SockRef::from(it).try_clone()) {
            data.insert(Watched(Arc::new(socket.into())));
        }
        let peer = stream.and_then(|stream| stream.peer_addr().ok());
        if let Some(address) = peer
            .map(|peer| peer.ip().to_canonical())
            .filter(|&it| !self.is_proxy(it))
        {
            match self.connections.try_acquire(subscriber(address)) {
                Some(place) => drop(data.insert(place)),
                None => drop(data.insert(OneTooMany)),
            }
        }
    }

    pub(super) fn admit(&self, http: &HttpRequest) -> Result<()> {
        match http.conn_data::<OneTooMany>() {
            Some(_) => Err(busy(
                self.connections.permits,
                "connections from one network address",
            )),
            None => Ok(()),
        }
    }

    /// The address that rate limits count against.
    pub(super) fn client(&self, http: &HttpRequest) -> String {
        let headers = http.headers().get_all("x-forwarded-for");
        let forwarded = headers.flat_map(|value| value.to_str().unwrap_or_default().split(','));
        let client = http
            .peer_addr()
            .map(|peer| self.behind(peer.ip(), forwarded.collect()));
        client
            .map(|address| subscriber(address).to_string())
            .unwrap_or_default()
    }

    /// Each proxy appends the address that it saw. Anything before the last trusted entry is
    /// the client's own claim.
    fn behind(&self, peer: IpAddr, mut forwarded: Vec<&str>) -> IpAddr {
        let mut client = peer.to_canonical();
        while self.is_proxy(client) {
            let entry = forwarded.pop().unwrap_or_default().trim();
            match entry
                .parse()
                .or_else(|_| entry.parse().map(|it: SocketAddr| it.ip()))
            {
                Ok(address) => client = IpAddr::to_canonical(&address),
                Err(_) => break,
            }
        }
        client
    }
}

/// An IPv6 subscriber has a whole /64 to choose addresses from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(_) => IpNet::new(address, 64).map_or(address, |network| network.network()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_trusted_proxies_are_believed() {
        let peers = Peers::new(vec!["192.0.2.0/28".parse().unwrap()], 1);
        let client = |peer: &str, forwarded: &str| {
            subscriber(peers.behind(peer.parse().unwrap(), forwarded.split(',').collect()))
                .to_string()
        };
        assert_eq!(client("203.0.113.9", "198.51.100.1"), "203.0.113.9");
        assert_eq!(
            client("192.0.2.1", "198.51.100.1, 203.0.113.9"),
            "203.0.113.9"
        );
        assert_eq!(
            client("::ffff:192.0.2.1", "203.0.113.9:4711, 192.0.2.2"),
            "203.0.113.9"
        );
        assert_eq!(client("192.0.2.1", "203.0.113.9, unknown"), "192.0.2.1");
        assert_eq!(client("192.0.2.1", "2001:db8:1:2:3::4"), "2001:db8:1:2::");
    }
}
