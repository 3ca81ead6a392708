//! Our script in one document. It runs in an isolated world, which the page can neither see nor change.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures_util::future::join_all;
use serde_json::Value;

use super::cdp::events::RemoteObject;
use super::cdp::methods::{
    Argument, CallFunction, CreateWorld, DescribeNode, DomNode, Evaluate, Evaluated, GetListeners, Release, ResolveNode,
};
use super::cdp::{CdpError, Method, Session, parse};
use super::scripts::{BUNDLE, NodeId};

/// The events that make an element worth pointing at.
const POINTER_EVENTS: [&str; 8] =
    ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup", "drop"];

/// Each costs a call to find.
const MOST_LISTENING: usize = 10_000;

pub struct World {
    pub number: u64,
    pub frame: String,
    pub session: Session,
    /// The document and element that hold its frame.
    pub parent: Option<(Rc<World>, NodeId)>,
    context: i64,
    /// Unlike a context's id, an object's is never that of one in a later page.
    api: String,
    /// As the page's own world has it. Listing listeners from ours mixes the two worlds' objects, and crashes pages.
    document: String,
    is_new: Cell<bool>,
    adopted: RefCell<HashSet<i64>>,
    frames: RefCell<HashMap<NodeId, String>>,
    /// What limits have left out, until a reply says so.
    pub cuts: Rc<RefCell<Vec<String>>>,
}

/// The browser refuses a call on an object only when its document has gone.
fn outcome(name: &'static str, answer: Result<Evaluated, CdpError>) -> Result<RemoteObject, CdpError> {
    match answer {
        Ok(Evaluated { exception_details: Some(thrown), .. }) => {
            Err(CdpError::Refused { method: name, message: thrown.summary() })
        }
        Ok(evaluated) => Ok(evaluated.result),
        Err(CdpError::Refused { .. }) => Err(CdpError::Gone),
        Err(error) => Err(error),
    }
}

impl World {
    pub async fn enter(
        session: Session,
        frame: String,
        parent: Option<(Rc<World>, NodeId)>,
        number: u64,
    ) -> Result<Self, CdpError> {
        // A world that two nested frames shared would give the inner one's nodes the outer one's prototypes.
        let depth = std::iter::successors(parent.as_ref(), |(world, _)| world.parent.as_ref()).count();
        let created =
            session.call(CreateWorld { frame_id: frame.clone(), world_name: format!("a11y-cli-{depth}") }).await;
        let context = created.map_err(|_| CdpError::Gone)?.execution_context_id;
        let evaluate = |expression: &str| {
            session.call(Evaluate { expression: expression.into(), context_id: Some(context), ..Evaluate::default() })
        };
        let (api, document) = (evaluate(&BUNDLE), evaluate("document"));
        let api = outcome("our script", api.await)?.object_id.ok_or(CdpError::Gone)?;
        let object_id = outcome("our script", document.await)?.object_id.ok_or(CdpError::Gone)?;
        let in_own_world = async {
            let backend_node_id = session.call(DescribeNode { object_id, pierce: false }).await?.node.backend_node_id;
            session.call(ResolveNode { backend_node_id, execution_context_id: None }).await
        };
        let document = in_own_world.await.ok().and_then(|it| it.object.object_id).ok_or(CdpError::Gone)?;
        let (adopted, frames, cuts) = Default::default();
        Ok(Self {
            number,
            frame,
            session,
            parent,
            context,
            api,
            document,
            is_new: Cell::new(true),
            adopted,
            frames,
            cuts,
        })
    }

    /// True the first time only.
    pub fn is_new(&self) -> bool {
        self.is_new.replace(false)
    }

    pub fn is_within(&self, frame: &str) -> bool {
        self.frame == frame || self.parent.as_ref().is_some_and(|(parent, _)| parent.is_within(frame))
    }

    fn invoke(
        &self,
        name: &'static str,
        function_declaration: &'static str,
        arguments: Vec<Argument>,
    ) -> impl Future<Output = Result<RemoteObject, CdpError>> + use<> {
        let object_id = self.api.clone();
        let call =
            CallFunction { object_id, function_declaration, arguments, return_by_value: false, await_promise: true };
        let answer = self.session.call(call);
        async move { outcome(name, answer.await) }
    }

    /// Sends at once. Arguments travel as data, never as source.
    pub fn call<M: Method>(&self, request: M) -> impl Future<Output = Result<M::Output, CdpError>> + use<M> {
        let request = serde_json::to_value(request).expect("requests hold only text and numbers");
        let arguments = vec![Argument::Value(M::NAME.into()), Argument::Value(request)];
        let answer = self.invoke(M::NAME, "function (name, request) { return this.call(name, request) }", arguments);
        let noted = self.cuts.clone();
        async move {
            let json = answer.await?.value;
            let (output, cuts): (M::Output, Vec<String>) =
                parse(json.as_ref().and_then(Value::as_str).unwrap_or_default())
                    .map_err(|error| CdpError::Malformed(M::NAME, error))?;
            noted.borrow_mut().extend(cuts);
            Ok(output)
        }
    }

    /// What the browser knows of the element that one of the API's functions gives.
    async fn describe(&self, function: &'static str, argument: NodeId) -> Result<DomNode, CdpError> {
        let object = self.invoke("describe", function, vec![Argument::Value(argument.into())]).await?;
        let object_id = object.object_id.ok_or(CdpError::Gone)?;
        let described = self.session.call(DescribeNode { object_id: object_id.clone(), pierce: true });
        self.session.tell(Release { object_id });
        Ok(described.await?.node)
    }

    pub async fn describe_node(&self, node: NodeId) -> Result<DomNode, CdpError> {
        self.describe("function (id) { return this.node(id) }", node).await
    }

    /// The id of the frame in an iframe element.
    pub async fn frame_in(&self, node: NodeId) -> Result<String, CdpError> {
        if let Some(frame) = self.frames.borrow().get(&node) {
            return Ok(frame.clone());
        }
        let frame = self.describe_node(node).await?.frame_id.ok_or(CdpError::Gone)?;
        self.frames.borrow_mut().insert(node, frame.clone());
        Ok(frame)
    }

    /// An element that is moved gets a new frame.
    pub fn forget_frame_in(&self, node: NodeId) {
        self.frames.borrow_mut().remove(&node);
    }

    /// Tells the script which elements have pointer listeners, which only the browser knows. True if any are new.
    pub async fn learn_listeners(&self) -> bool {
        let asked = self.session.call(GetListeners { object_id: self.document.clone(), depth: -1, pierce: true });
        let listeners = asked.await.into_iter().flat_map(|found| found.listeners);
        let pointed = listeners.filter(|listener| POINTER_EVENTS.contains(&listener.r#type.as_str()));
        let mut nodes: Vec<i64> = pointed.filter_map(|listener| listener.backend_node_id).collect();
        nodes.dedup();
        if nodes.len() > MOST_LISTENING {
            nodes.truncate(MOST_LISTENING);
            self.cuts.borrow_mut().push(format!(
                "past the first {MOST_LISTENING} elements with listeners, a listener alone gives no ref"
            ));
        }
        self.adopt(nodes).await
    }

    /// Tells the script of the closed shadow roots of the elements that it suspects. True if there are any.
    pub async fn learn_closed_roots(&self, suspects: usize) -> bool {
        let hosts = (0..suspects).map(|_| self.describe("function () { return this.nextSuspect() }", 0));
        let roots = join_all(hosts).await.into_iter().flatten().flat_map(|host| host.shadow_roots);
        let closed = roots.filter(|root| root.shadow_root_type.as_deref() == Some("closed"));
        self.adopt(closed.map(|root| root.backend_node_id).collect()).await
    }

    async fn adopt(&self, mut nodes: Vec<i64>) -> bool {
        /// A call takes only so many arguments.
        const AT_ONCE: usize = 2000;
        nodes.retain(|node| self.adopted.borrow_mut().insert(*node));
        for batch in nodes.chunks(AT_ONCE) {
            let resolve = |&backend_node_id: &i64| {
                self.session.call(ResolveNode { backend_node_id, execution_context_id: Some(self.context) })
            };
            let resolved = join_all(batch.iter().map(resolve)).await.into_iter().flatten();
            let objects: Vec<String> = resolved.filter_map(|resolved| resolved.object.object_id).collect();
            let arguments = objects.iter().cloned().map(Argument::ObjectId).collect();
            let _ = self.invoke("adopt", "function (...nodes) { this.adopt(nodes) }", arguments).await;
            objects.into_iter().for_each(|object_id| self.session.tell(Release { object_id }));
        }
        !nodes.is_empty()
    }
}
