"""An ONNX graph as a `Model`, and the cut before its trees or weights as an encoding."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnx
import pandas as pd
from google.protobuf.message import DecodeError
from onnx import helper

from explainers.arrays import Array, blocks
from explainers.characters import storable
from explainers.errors import InputError
from explainers.models.forest import Forest
from explainers.models.interface import Encoding, Linear, Model, ModelInput
from explainers.models.onnx import forms
from explainers.models.onnx.flow import Flow
from explainers.models.onnx.graph import attributes, session
from explainers.models.onnx.runtime import ROWS_AT_ONCE, Session
from explainers.models.onnx.vetting import vet
from explainers.models.trees import OTHERWISE, reading

MOST_COLUMNS, MOST_CLASSES = 65_535, 100
# Wide rows go fewer at a time, to stay within the limit on results.
CELLS_AT_ONCE = 5_000_000
# How converters spell a blank that was a category in training.
_BLANKS = ("nan", "None")
_CLASSES = ("classlabels_int64s", "classlabels_ints", "classlabels_strings")
_FRACTIONS = ("tensor(float)", "tensor(double)")
_PASSING_ON = ("Identity", "Cast", "Reshape", "Squeeze", "Flatten")


def open_onnx(content: bytes, name: str = "The model") -> "OnnxModel":
    with reading(name, "its converter"):
        try:
            model = onnx.ModelProto.FromString(content)
        except DecodeError:
            raise ValueError("it cannot be parsed") from None
        vet(model, name)
        return OnnxModel(model, name)


@dataclass(frozen=True)
class Input:
    """One of the graph's inputs, and the positions of the columns that fill it."""

    name: str
    kind: np.dtype[Any]
    columns: range
    is_flat: bool
    takes_one_row: bool


class OnnxModel(Model):
    # onnxruntime adds up hundreds of leaves in single precision.
    rounding = 1e-5

    def __init__(self, model: onnx.ModelProto, name: str) -> None:
        self.file, self.inputs = model, _inputs(model.graph, name)
        self.width = self.inputs[-1].columns.stop
        self.names = _names(model, self.inputs)
        self.flow = Flow(model.graph, {one.name: one.columns for one in self.inputs})
        self._makers = {output: node for node in model.graph.node for output in node.output}
        outputs = [self._unzipped(output.name) for output in model.graph.output]
        try:
            self._session = session(model, outputs)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"{name} (ONNX version {model.ir_version}, from {model.producer_name} "
                f"{model.producer_version}) cannot be loaded: {str(error)[:300]} ",
                *OTHERWISE,
            ) from None
        described = self._session.outputs
        fractions = [at for at, one in enumerate(described) if one.type in _FRACTIONS]
        if len(fractions) != 1:
            raise InputError(
                f"{name} must give one score or one set of probabilities. ", *OTHERWISE
            )
        self._scores = fractions[0]
        self._labels = next((at for at in range(len(outputs)) if at != self._scores), None)
        self.classes = self._classes(outputs[self._scores], described[self._scores].shape)
        if len(self.classes or ()) > MOST_CLASSES:
            raise InputError(f"{name} has more than {MOST_CLASSES} classes, which is the limit.")
        self.is_linear = any(node.op_type in forms.LINEAR for node in model.graph.node)

    def _source(self, value: str) -> onnx.NodeProto | None:
        node = self._makers.get(value)
        return self._source(node.input[0]) if node and node.op_type in _PASSING_ON else node

    def _unzipped(self, output: str) -> str:
        """ZipMap only turns a table of probabilities into a dictionary a row."""
        node = self._source(output)
        return node.input[0] if node and node.op_type == "ZipMap" else output

    def _classes(self, output: str, shape: list[Any]) -> list[Any] | None:
        for node in reversed(self.file.graph.node):
            if node.op_type == "ZipMap" or node.op_type.endswith("Classifier"):
                given = attributes(node)
                listed = [given[key] for key in _CLASSES if key in given]
                if not listed:
                    raise ValueError("it does not list its classes")
                return listed[0]
        source = self._source(output)
        width = shape[1] if len(shape) > 1 and isinstance(shape[1], int) else 1
        if width > 1 or self._labels is not None or (source and source.op_type == "Sigmoid"):
            return self._listed_classes(max(width, 2))
        return None

    def _listed_classes(self, count: int) -> list[Any]:
        """skl2onnx keeps them in a constant, for a model that has no operator of its own."""
        stored = [one for one in self.file.graph.initializer if one.name == "classes"]
        if stored:
            return onnx.numpy_helper.to_array(stored[0]).ravel().tolist()
        return list(range(min(count, MOST_COLUMNS)))

    def reads(self, names: Sequence[str]) -> dict[str, ModelInput]:
        kinds = [one.kind for one in self.inputs for _ in one.columns]
        expected = [self._expected(at, kind) for at, kind in enumerate(kinds)]
        return dict(zip(names, expected, strict=True))

    def _expected(self, column: int, kind: np.dtype[Any]) -> ModelInput:
        found = self.flow.expected.get(column)
        if found and found.categories:
            named = [np.nan if value in _BLANKS else value for value in found.categories]
            return ModelInput("category", named)
        return found or ModelInput("category" if kind.kind == "O" else "number")

    def run(self, runner: Session, rows: pd.DataFrame, output: int, widest: int) -> Array:
        """A graph that gives more than `widest` values a row is stopped at its first answer."""
        fed = {one.name: self._feed(one, rows) for one in self.inputs}
        size = 1 if any(one.takes_one_row for one in self.inputs) else ROWS_AT_ONCE
        answers = []
        for block in blocks(len(rows), min(ROWS_AT_ONCE, CELLS_AT_ONCE // widest)):
            count = block.stop - block.start
            parts = [{name: fed[name][block][part] for name in fed} for part in blocks(count, size)]
            answers.append(np.concatenate(runner.run(parts, output), axis=None))
            if answers[-1].size > count * widest:
                raise ValueError(f"It gives more values for each row than the {widest} expected.")
        return np.concatenate(answers).reshape(len(rows), -1)

    def _feed(self, one: Input, rows: pd.DataFrame) -> Array:
        table = np.column_stack([self._cells(at, rows.iloc[:, at], one.kind) for at in one.columns])
        return table.ravel() if one.is_flat else table

    def _cells(self, column: int, values: pd.Series, kind: np.dtype[Any]) -> Array:
        if kind.kind == "O":
            known = self.flow.expected.get(column, ModelInput()).categories or ()
            blank = next((value for value in known if value in _BLANKS), "")
            positions, distinct = pd.factorize(values)
            return np.array([*map(_written, distinct.tolist()), blank], dtype=object)[positions]
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        if kind.kind != "f" and (numbers % 1 != 0).any():
            raise ValueError(f'It takes only whole numbers in "{values.name}", and no NaN.')
        return numbers.astype(kind)

    def predict(self, rows: pd.DataFrame) -> Array:
        widest = len(self.classes) if self.classes else 1
        table = self.run(self._session, rows, self._scores, widest).astype(float)
        if self.classes is None:
            return table.ravel()
        # In single precision, a forest's votes can add up to a hair beyond certainty.
        table = np.where(np.abs(table - 0.5) < 0.5 + self.rounding, table.clip(0, 1), table)
        return np.hstack([1 - table, table]) if table.shape[1] == 1 else table

    def decide(self, rows: pd.DataFrame) -> Array:
        if self._labels is None:
            return super().decide(rows)
        return self.run(self._session, rows, self._labels, 1).ravel()

    def encodings(self, names: Sequence[str]) -> list[Encoding]:
        nodes = enumerate(self.file.graph.node)
        found = [at for at, node in nodes if node.op_type in (*forms.TREES, *forms.LINEAR)]
        return [Cut(self, found[0])] if len(found) == 1 else []


class Cut(Encoding):
    """The graph up to its one operator of trees or weights."""

    guessed = True

    def __init__(self, model: OnnxModel, at: int) -> None:
        self.model, self.at, self.node = model, at, model.file.graph.node[at]
        self.given, self.has_trees = attributes(self.node), self.node.op_type in forms.TREES
        owners = model.flow.owners[self.node.input[0]]
        self.equalities = (
            forms.trees_of(self.given).equalities if self.has_trees else np.empty((0, 2))
        )
        self.owners = np.append(owners[self.equalities[:, 0].astype(np.intp)], owners)

    @cached_property
    def _session(self) -> Session:
        return session(self.model.file, self.node.input[:1], self.at)

    def encode(self, rows: pd.DataFrame) -> Array:
        features = self.model.run(self._session, rows, 0, len(self.owners)).astype(float)
        return forms.with_equalities(features, self.equalities)

    def exact_form(self, favoured: int | None) -> Forest | Linear | None:
        if not self.has_trees:
            return forms.read_linear(self.given, favoured)
        is_single = self._session.outputs[0].type == "tensor(float)"
        return forms.read_forest(self.given, favoured, np.float32 if is_single else np.float64)


def _inputs(graph: onnx.GraphProto, name: str) -> list[Input]:
    fixed, inputs, start = {tensor.name for tensor in graph.initializer}, [], 0
    for value in (one for one in graph.input if one.name not in fixed):
        tensor = value.type.tensor_type
        sizes = [size.dim_value for size in tensor.shape.dim]
        width = sizes[1] if len(sizes) == 2 else 1
        if len(sizes) not in (1, 2) or not 0 < width <= MOST_COLUMNS - start:
            raise InputError(
                f'{name} does not take rows of a table as "{value.name}". ', *OTHERWISE
            )
        kind = np.dtype(helper.tensor_dtype_to_np_dtype(tensor.elem_type))
        columns, start = range(start, start + width), start + width
        inputs.append(Input(value.name, kind, columns, len(sizes) == 1, sizes[0] == 1))
    return inputs


def _names(model: onnx.ModelProto, inputs: list[Input]) -> list[str] | None:
    """From the entry feature_names of its metadata, or else from inputs of a column each."""
    width = inputs[-1].columns.stop
    for entry in model.metadata_props:
        if entry.key == "feature_names":
            names = [storable(str(name)) for name in json.loads(entry.value)]
            if not len(names) == len(set(names)) == width:
                raise ValueError(f"its feature_names are not {width} different names")
            return names
    return [one.name for one in inputs] if len(inputs) == width else None


def _written(value: Any) -> str:
    """Whole codes are read as floats when their column has blanks."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
