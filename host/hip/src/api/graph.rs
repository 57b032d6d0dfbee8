//! Graphs that are captured from streams. Their work is done in the order in which it was captured.

use std::sync::Arc;

use wavetank::runtime::lock;

use super::stream::{self, STREAMS, Work};
use crate::ffi::{Out, api};
use crate::handle::{Handle, Table};
use crate::{Status, require};

/// Both `hipGraph_t` and `hipGraphExec_t`.
static GRAPHS: Table<Arc<[Work]>> = Table::new();

api! {
    fn hipStreamBeginCapture | hipStreamBeginCapture_spt(stream: Handle) {
        require(stream::get(stream)?.capture.is_none(), Status::IllegalState)?;
        let begun = STREAMS.update(stream, |stream| stream.capture = Some(Arc::default()));
        begun.map_err(|_| Status::StreamCaptureUnsupported)
    }

    fn hipStreamEndCapture | hipStreamEndCapture_spt(stream: Handle, graph: Out<Handle>) {
        let capture = stream::get(stream)?.capture.ok_or(Status::IllegalState)?;
        STREAMS.retain(|stream| {
            stream.capture.take_if(|joined| Arc::ptr_eq(joined, &capture));
            true
        });
        graph.set_with(|| Ok(GRAPHS.add(lock(&capture).drain(..).collect())))
    }

    fn hipStreamIsCapturing | hipStreamIsCapturing_spt(stream: Handle, status: Out<u32>) {
        status.set(stream::get(stream)?.capture.is_some().into())
    }

    fn hipGraphInstantiate | hipGraphInstantiateWithFlags(executable: Out<Handle>, graph: Handle) {
        executable.set_with(|| Ok(GRAPHS.add(GRAPHS.get(graph)?)))
    }

    fn hipGraphUpload(executable: Handle, stream: Handle) {
        GRAPHS.get(executable).and(stream::validate(stream))
    }

    fn hipGraphLaunch | hipGraphLaunch_spt(executable: Handle, stream: Handle) {
        let graph = GRAPHS.get(executable)?;
        stream::submit(stream, move || graph.iter().try_for_each(|work| work()))
    }

    fn hipGraphDestroy | hipGraphExecDestroy(graph: Handle) {
        GRAPHS.remove(graph).map(drop)
    }
}
