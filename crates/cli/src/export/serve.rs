//! `orogen run --web`: exports a project for the browser, and serves it to this machine alone.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::net::Ipv4Addr;

use orogen::{Error, Project, Result, files, tell, tell_error};
use tiny_http::{Header, Request, Response, Server};

use super::{Target, web};

/// An export's files by name. They are in memory, so that nothing is left when the server is stopped.
type Site = BTreeMap<String, Vec<u8>>;

/// Serves until the program is stopped. Each reload of the page exports the project again.
pub fn serve(project: &Project, port: u16) -> Result {
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Error::new(format!("cannot listen on 127.0.0.1:{port}: {error}; choose another with `--port`"))
    })?;
    let (mut site, mut is_fresh) = (export(project)?, true);
    tell(format_args!("Open http://{}/ in a browser. Reload it to see changes. Ctrl+C stops.", server.server_addr()));
    for request in server.incoming_requests() {
        let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = if path.is_empty() { web::PAGE } else { path };
        let response = if !is_for_this_machine(&request) {
            Response::from_string("Use 127.0.0.1 or localhost.").with_status_code(403)
        } else if name == web::PAGE && !std::mem::take(&mut is_fresh) {
            match Project::open(&project.folder).and_then(|project| export(&project)) {
                Ok(new) => {
                    site = new;
                    file_of(&site, name)
                }
                Err(error) => {
                    tell_error(&error);
                    Response::from_string(error.to_string()).with_status_code(500)
                }
            }
        } else {
            file_of(&site, name)
        };
        // Respond on a thread, as a browser may leave one download unread until another has arrived.
        std::thread::spawn(|| request.respond(response));
    }
    Ok(())
}

fn file_of(site: &Site, name: &str) -> Response<Cursor<Vec<u8>>> {
    let Some(bytes) = site.get(name) else {
        return Response::from_string("There is no such file.").with_status_code(404);
    };
    let headers = [("Content-Type", media_type(name)), ("Cache-Control", "no-store")];
    let headers = headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value));
    headers.fold(Response::from_data(bytes.clone()), Response::with_header)
}

fn export(project: &Project) -> Result<Site> {
    let scratch = tempfile::tempdir().map_err(|error| files::unwritable(&std::env::temp_dir(), error))?;
    super::export(project, scratch.path(), Target::Web)?;
    let read = |name: String| files::read(&scratch.path().join(&name)).map(|bytes| (name, bytes));
    files::names_in(scratch.path()).into_iter().map(read).collect()
}

/// Checks the `Host` header, against DNS rebinding: another site could resolve its own name to 127.0.0.1 and then read
/// the game.
fn is_for_this_machine(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    host.is_some_and(|host| matches!(host.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost")))
}

fn media_type(name: &str) -> &'static str {
    match files::extension(name.as_ref()).as_str() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "png" => "image/png",
        "txt" => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    }
}
