//! The scroll bars of a scroll pane.

use super::atspi::{Answer, Interface, Object, Optional, SpiRole, SpiState};

/// The pane's bar along one axis, or the part of it that has the value. `None` if there is nowhere to scroll.
pub async fn of_pane(pane: &Object, axis: SpiState) -> Answer<Option<Object>> {
    for child in pane.children().await.or_default()? {
        if child.role().await.optional()? != Some(SpiRole::ScrollBar)
            || !child.states().await.or_default()?.contains(axis)
        {
            continue;
        }
        let bar = if child.offers(Interface::Value).await? { Some(child) } else { child.child(0).await.optional()? };
        if let Some(bar) = bar
            && bar.value_range().await.optional()?.is_some_and(|(low, high)| low < high)
        {
            return Ok(Some(bar));
        }
    }
    Ok(None)
}

/// The bar of the pane that directly holds `object`.
pub async fn of_parent(object: &Object, axis: SpiState) -> Answer<Option<Object>> {
    match object.parent().await.optional()? {
        Some(pane) if pane.role().await.optional()? == Some(SpiRole::ScrollPane) => of_pane(&pane, axis).await,
        _ => Ok(None),
    }
}
