# Branches and loops. A subgraph is a function, which may use any value from around it.

functions: |
  def subgraph_results(given: Tensor | list[Tensor]) -> list[Tensor]:
      return [given] if isinstance(given, Tensor) else given

  # A body may give a plain value where it was given an optional one.
  def _next_round(before: Tensor, after: Tensor) -> Tensor:
      return Optional(after) if is_optional(before) and not is_optional(after) else after

  # The types that the state has in every round. `body` takes `before`, the state and `after`, and
  # its results from `first` on are the next state. Each pass makes a dim or a rank unknown.
  def _steady_state(
      body: Function, before: list[Tensor], initial: list[Tensor], after: list[Tensor], first: int
  ) -> list[Tensor]:
      state = initial
      for _ in range(65 * len(initial)):
          results = subgraph_results(body(*before, *state, *after))
          wanted = first + len(state)
          assert len(results) >= wanted, f"body must give {wanted} results or more, not {len(results)}"
          wider = [join(old, _next_round(old, new)) for old, new in zip(state, results[first:])]
          if f"{wider}" == f"{state}":
              break
          state = wider
      return state

  def _with_axis(item: Tensor, axis: int, size: Dim) -> Tensor:
      if not has_rank(item):
          return item
      at = wrap_axis(axis, item.ndim + 1)
      return Tensor(item.shape[:at] + [size] + item.shape[at:], item.dtype)

  def _without_axis(whole: Tensor, axis: int) -> Tensor:
      if not has_rank(whole):
          return whole
      at = wrap_axis(axis, whole.ndim)
      return Tensor(whole.shape[:at] + whole.shape[at + 1 :], whole.dtype)

  def _one_for_each(name: str, given: list[int] | None, count: int) -> list[int]:
      if given is None:
          return [0] * count
      assert len(given) == count, f"{name} must have {count} entries, not {len(given)}"
      return given

  def _common_size(tensors: list[Tensor], axes: list[int], what: str) -> Dim:
      size = UNKNOWN
      for tensor, axis in zip(tensors, axes):
          if has_rank(tensor):
              size = unify(size, tensor.shape[wrap_axis(axis, tensor.ndim)], what)
      return size

attrs:
  ScanAttrs:
    doc: Options of Scan.
    fields:
      num_scan_inputs: {type: int, min: 1, doc: How many of the last inputs are scanned.}
      scan_input_axes:
        type: list[int] | None
        default: null
        doc: The axis along which each of those is scanned. By default it is the first.
      scan_input_directions:
        type: list[int] | None
        min: 0
        max: 1
        default: null
        doc: For each scanned input, 1 to go from its end.
      scan_output_axes:
        type: list[int] | None
        default: null
        doc: The axis along which each scan output is stacked. By default it is the first.
      scan_output_directions:
        type: list[int] | None
        min: 0
        max: 1
        default: null
        doc: For each scan output, 1 to fill it from its end.

  Scan8Attrs:
    doc: Options of the first Scan.
    fields:
      num_scan_inputs: {type: int, min: 1, doc: How many of the last inputs are scanned.}
      directions:
        type: list[int] | None
        min: 0
        max: 1
        default: null
        doc: For each scanned input, 1 to go from the end of each sequence.

ops:
  onnx.If:
    doc: >-
      Run one of two functions. Their results must agree in number and dtypes; a dim or a rank in
      which they differ is unknown.
    inputs:
      cond: {dtype: bool, doc: "One element, which chooses."}
      then_branch: {function: true, doc: What runs if it is true. It takes no arguments.}
      else_branch: {function: true, doc: What runs otherwise.}
    outputs:
      outputs: {tuple: true, doc: The results of the function that ran.}
    rule: |
      require_single("cond", cond)
      chosen = elements(cond)
      if chosen is not None and certainly(chosen[0] == 1):
          return subgraph_results(then_branch())
      if chosen is not None and certainly(chosen[0] == 0):
          return subgraph_results(else_branch())
      a = subgraph_results(then_branch())
      b = subgraph_results(else_branch())
      assert len(a) == len(b), f"the branches give {len(a)} and {len(b)} results"
      return [join(x, y) for x, y in zip(a, b)]
    kernel: Branch
    examples:
      - call: "onnx.If(False, lambda: [1.0, 2.0], lambda: [3.0])"
        result: ([3.0],)
      - call: "onnx.If(bool[], lambda: float32[n, 2], lambda: float32[n, 3])"
        result: (float32[n, None],)

  onnx.Loop:
    doc: >-
      Run a function again and again, until it has run `M` times or says to stop. Some of its
      results are handed to the next round, and the others are stacked.
    inputs:
      M: {dtype: int64, optional: true, doc: The most rounds to run.}
      cond: {dtype: bool, optional: true, doc: Whether to run the first round.}
      v_initial:
        tuple: true
        kinds: [tensor, sequence, optional]
        dtype: movable_16
        doc: The state before the first round.
      body:
        function: true
        doc: >-
          Takes the round's number, the condition and the state. Gives whether to go on, the next
          state, and any tensors to stack.
    outputs:
      v_final_and_scan_outputs:
        tuple: true
        doc: The last state, and then each further result with the rounds as a first axis.
    rule: |
      require_single("M", M)
      require_single("cond", cond)
      count = len(v_initial)
      assert len(body.params) == count + 2, f"body must take {count + 2} arguments, not {len(body.params)}"
      head = body.params[:2]
      for name, param, dtype in zip(["its first", "its second"], head, [DType("int64"), DType("bool")]):
          require_single(f"{name} parameter", param)
          require_dtype(f"{name} parameter", param, dtype)
      state = _steady_state(body, head, v_initial, [], 1)
      results = subgraph_results(body(*head, *state))
      require_single("the first result of body", results[0])
      require_dtype("the first result of body", results[0], "bool")
      last = [
          old.element if is_optional(old) and not is_optional(new) else old
          for old, new in zip(state, results[1:])
      ]
      return last + [_with_axis(item, 0, UNKNOWN) for item in results[1 + count :]]
    kernel: Loop
    examples:
      - call: "onnx.Loop(int64(3), True, ([1.0],), lambda i=int64[], go=bool[], x=float32[1]: (go, onnx.Add(x, x), x))"
        result: ([8.0], [[1.0], [2.0], [4.0]])
      - call: "onnx.Loop(int64[], None, (float32[n, 2],), lambda i=int64[], go=bool[], x=float32[None, 2]: (go, onnx.Concat((x, x), axis=0)))"
        result: (float32[None, 2],)

  onnx.Scan:
    doc: >-
      Run a function on each slice of some tensors in turn. It carries a state from slice to slice,
      and its further results are stacked.
    attrs: ScanAttrs
    inputs:
      initial_state_and_scan_inputs:
        tuple: true
        dtype: movable_16
        doc: The state at the start, and then the tensors to scan, all of one length.
      body:
        function: true
        doc: Takes the state and a slice of each tensor. Gives the next state, and tensors to stack.
    outputs:
      final_state_and_scan_outputs: {tuple: true, doc: "The last state, and then the stacks."}
    rule: |
      inputs = initial_state_and_scan_inputs
      count = len(inputs) - num_scan_inputs
      assert count >= 0, f"num_scan_inputs is {num_scan_inputs}, but there are {len(inputs)} inputs"
      axes = _one_for_each("scan_input_axes", scan_input_axes, num_scan_inputs)
      _one_for_each("scan_input_directions", scan_input_directions, num_scan_inputs)
      length = _common_size(inputs[count:], axes, "the lengths of the scanned inputs")
      slices = [_without_axis(whole, axis) for whole, axis in zip(inputs[count:], axes)]
      state = _steady_state(body, [], inputs[:count], slices, 0)
      items = subgraph_results(body(*state, *slices))[count:]
      axes = _one_for_each("scan_output_axes", scan_output_axes, len(items))
      _one_for_each("scan_output_directions", scan_output_directions, len(items))
      return state + [_with_axis(item, axis, length) for item, axis in zip(items, axes)]
    kernel: Scan
    since: 8
    earlier:
      8:
        until: 9
        doc: The same for a batch of sequences, which lie along the second axis and may be padded.
        attrs: Scan8Attrs
        inputs:
          sequence_lens: {dtype: int64, optional: true, doc: The length of each sequence.}
          initial_state_and_scan_inputs:
            tuple: true
            dtype: basic
            doc: The state and then the tensors to scan, each with the batch as its first axis.
          body: {function: true, doc: "As now, for one member of the batch."}
        rule: |
          inputs = initial_state_and_scan_inputs
          count = len(inputs) - num_scan_inputs
          assert count >= 0, f"num_scan_inputs is {num_scan_inputs}, but there are {len(inputs)} inputs"
          _one_for_each("directions", directions, num_scan_inputs)
          batch = _common_size(inputs, [0] * len(inputs), "the batch sizes")
          if sequence_lens is not None:
              expect(sequence_lens, Tensor([batch], "int64"))
          length = _common_size(inputs[count:], [1] * num_scan_inputs, "the lengths")
          members = [_without_axis(whole, 0) for whole in inputs]
          slices = [_without_axis(whole, 0) for whole in members[count:]]
          state = _steady_state(body, [], members[:count], slices, 0)
          items = subgraph_results(body(*state, *slices))[count:]
          stacks = [_with_axis(item, 0, length) for item in items]
          return [_with_axis(member, 0, batch) for member in state + stacks]
        kernel: BatchedScan
        examples:
          - call: "onnx.Scan(int64([2]), ([0], [[1, 2, 3]]), lambda total=int32[], x=int32[]: (onnx.Add(total, x), total), num_scan_inputs=1)"
            result: ([3], [[0, 1, 0]])
    examples:
      - call: "onnx.Scan((0, [1, 2, 3]), lambda total=int32[], x=int32[]: (onnx.Add(total, x), total), num_scan_inputs=1, scan_input_directions=[1])"
        result: (6, [0, 3, 5])
      - call: "onnx.Scan((float32[b, t, 4],), lambda x=float32[b, 4]: onnx.Relu(x), num_scan_inputs=1, scan_input_axes=[1])"
        result: (float32[t, b, 4],)

  onnx.SequenceMap:
    doc: Run a function on each item of a sequence, and collect its results in sequences.
    since: 17
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: The first argument of each call.}
      additional_inputs:
        tuple: true
        kinds: [tensor, sequence]
        dtype: basic
        doc: The further arguments. A sequence gives each call one item, and a tensor all of itself.
      body: {function: true, doc: Takes tensors and gives tensors.}
    outputs:
      out_sequence: {tuple: true, doc: A sequence for each result of the function.}
    rule: |
      others = [given.element if is_sequence(given) else given for given in additional_inputs]
      return [Sequence(item) for item in subgraph_results(body(input_sequence.element, *others))]
    kernel: SequenceMap
    examples:
      - call: "onnx.SequenceMap(Sequence([1.0], [2.0, 3.0]), (10.0,), lambda x=float32[None], y=float32[]: onnx.Add(x, y))"
        result: (Sequence([11.0], [12.0, 13.0]),)
