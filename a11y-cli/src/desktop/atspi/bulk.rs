//! The facts about every object that an app has cached, in one call.
//!
//! The values in the reply are read live, but which objects it lists is not. So it only ever
//! adds to what a live parent has said, and what it lacks is asked for singly.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use zbus::zvariant::ObjectPath;

use super::link::{Answer, Optional};
use super::object::{role_from, states_from};
use super::{App, Interface, Object, SpiRole, SpiStates};

type Reference<'m> = (&'m str, ObjectPath<'m>);
/// Object, app, parent, index, child count, interfaces, name, role, description, states.
type Item<'m> = (Reference<'m>, Reference<'m>, Reference<'m>, i32, i32, Vec<&'m str>, &'m str, u32, &'m str, Vec<u32>);

#[derive(Clone, Debug)]
pub struct Facts {
    pub role: SpiRole,
    pub states: SpiStates,
    pub name: String,
    pub description: String,
    pub children: i32,
}

#[derive(Default)]
pub struct Bulk {
    facts: HashMap<Arc<str>, Facts>,
    /// By parent, each with its index.
    members: HashMap<String, Vec<(i32, Arc<str>)>>,
}

impl Bulk {
    /// Empty where the app has no cache, or one in the older form.
    pub async fn fetch(app: &Rc<App>) -> Answer<Self> {
        let cache = Object::new(app, "/org/a11y/atspi/cache".into());
        let Some(reply) = cache.call_raw(Interface::Cache, "GetItems", &()).await.optional()? else {
            return Ok(Self::default());
        };
        let body = reply.body();
        let items: Vec<Item> = body.deserialize().unwrap_or_default();
        let mut bulk = Self::default();
        for ((_, path), _, (_, parent), index, children, _, name, role, description, states) in items {
            let (path, role, states) = (Arc::<str>::from(path.as_str()), role_from(role), states_from(&states));
            bulk.members.entry(parent.to_string()).or_default().push((index, path.clone()));
            bulk.facts
                .insert(path, Facts { role, states, name: name.into(), description: description.into(), children });
        }
        bulk.members.values_mut().for_each(|members| members.sort());
        Ok(bulk)
    }

    /// An object's children, if those that name it as their parent fill exactly the places that it says it has.
    pub fn children(&self, parent: &Object) -> Option<Vec<Object>> {
        let (count, members) = (self.get(parent)?.children, self.members.get(&*parent.path)?);
        let is_complete = members.iter().map(|(index, _)| *index).eq(0..count);
        is_complete.then(|| members.iter().map(|(_, path)| Object { path: path.clone(), ..parent.clone() }).collect())
    }

    pub fn get(&self, object: &Object) -> Option<&Facts> {
        self.facts.get(&*object.path)
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }
}
