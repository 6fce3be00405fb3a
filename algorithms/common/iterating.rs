//! Lets `for` take each result that dereferences to [`VertexValues`].

use super::super::communities::leiden::Communities;
use super::partition::Partition;
use super::ranks::Ranks;
use super::search::Search;
use semira::{VertexId, VertexValues};

macro_rules! iterate {
    ($($result:ident $(<$parameter:ident>)? => $value:ty),*) => {$(
        impl<'a, $($parameter)?> IntoIterator for &'a $result $(<$parameter>)? {
            type Item = (VertexId, $value);
            type IntoIter = <&'a VertexValues<$value> as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                Box::new(self.iter())
            }
        }
    )*};
}
iterate!(Search<V> => V, Ranks => f64, Partition => VertexId, Communities => VertexId);
