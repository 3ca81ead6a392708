//! The facts about every object that an app has cached, in one call.
//!
//! The values in the reply are read live, but which objects it lists is not. So it only ever
//! answers questions about an object that a live list of children has named.

use std::collections::HashMap;
use std::rc::Rc;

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
    facts: HashMap<String, Facts>,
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
        let facts = items.into_iter().map(|((_, path), _, _, _, children, _, name, role, description, states)| {
            let facts = Facts {
                role: role_from(role),
                states: states_from(&states),
                name: name.into(),
                description: description.into(),
                children,
            };
            (path.to_string(), facts)
        });
        Ok(Self { facts: facts.collect() })
    }

    pub fn get(&self, object: &Object) -> Option<&Facts> {
        self.facts.get(&*object.path)
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }
}
