//! Numbers, rectangles, limits and errors, between the library and Python.

use lifeplane::{BigInt, Coord, Count, ErrorKind, Options, Rect};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};

pub(crate) type Result<T, E = Exception> = std::result::Result<T, E>;

/// An exception, which `?` makes from the errors of either side.
pub(crate) struct Exception(PyErr);

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

impl From<lifeplane::Error> for Exception {
    fn from(error: lifeplane::Error) -> Self {
        let number = error.io_error().and_then(std::io::Error::raw_os_error).filter(|_| cfg!(unix));
        Self(match (error.kind(), number) {
            // From the number, Python chooses a subclass such as FileNotFoundError.
            (ErrorKind::Io, Some(number)) => PyOSError::new_err((number, error.to_string())),
            (ErrorKind::Io, None) => PyOSError::new_err(error.to_string()),
            (ErrorKind::OutOfMemory, _) => PyMemoryError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        })
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Exception {
    Exception(PyValueError::new_err(message.into()))
}

/// An `int` of any size, or anything else that has `__index__`.
pub(crate) struct Int(BigInt);

impl<T: Into<BigInt>> From<&T> for Int
where
    T: Clone,
{
    fn from(number: &T) -> Self {
        Self(number.clone().into())
    }
}

impl Int {
    pub(crate) fn coord(self) -> Coord {
        self.0.into()
    }

    /// `what` names the number in the error.
    pub(crate) fn count(self, what: &str) -> Result<Count> {
        self.0.try_into().map_err(|_| invalid(format!("{what} must not be negative")))
    }

    /// As an unsigned primitive.
    pub(crate) fn small<T: TryFrom<Count>>(self, what: &str) -> Result<T> {
        self.count(what)?
            .try_into()
            .map_err(|_| invalid(format!("{what} must be below 2^{}", 8 * size_of::<T>())))
    }
}

/// As [`Int::small`], for an argument that may be `None`.
pub(crate) fn optional(number: Option<Int>, what: &str) -> Result<Option<u64>> {
    number.map(|number| number.small(what)).transpose()
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(small) = object.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        let py = object.py();
        let number = py.import("operator")?.call_method1("index", (object,))?;
        let length = number.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
        let bytes = number.call_method(
            "to_bytes",
            (length, "little"),
            Some(&[("signed", true)].into_py_dict(py)?),
        )?;
        Ok(Self(BigInt::from_signed_bytes_le(bytes.extract()?)))
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(PyInt::new(py, small).into_any());
        }
        let bytes = PyBytes::new(py, &self.0.to_signed_bytes_le());
        let signed = [("signed", true)].into_py_dict(py)?;
        py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&signed))
    }
}

/// x, y, width and height.
pub(crate) type RectTuple = (Int, Int, Int, Int);

pub(crate) fn rect((x, y, width, height): RectTuple) -> Result<Rect> {
    Ok(Rect::new(x.coord(), y.coord(), width.count("a width")?, height.count("a height")?))
}

pub(crate) fn rect_tuple(rect: &Rect) -> RectTuple {
    ((&rect.x).into(), (&rect.y).into(), (&rect.width).into(), (&rect.height).into())
}

/// The choice that has this name.
pub(crate) fn one_of<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        invalid(format!("{what} must be one of {}, not {name:?}", names.join(", ")))
    })
}

/// `options` with a call's `threads` and `memory` arguments.
pub(crate) fn with_limits(options: Options, threads: Int, memory: Option<Int>) -> Result<Options> {
    let options = options.threads(threads.small("threads")?);
    Ok(match memory {
        Some(bytes) => options.memory(bytes.small("memory")?),
        None => options,
    })
}
