%% A `load` that takes a name and an environment. Luerl's own ignores both, and crashes on a syntax error.

load([Text | Rest], St) when is_binary(Text) ->
    [Name, _Mode, Globals | _] = Rest ++ [nil, nil, nil],
    case compiled(Text, if is_binary(Name) -> Name; true -> <<"=(load)">> end) of
        {ok, Code} ->
            {Chunk, Loaded} = luerl_emul:load_chunk(if Globals =:= nil -> Code; true -> bind(Code, Globals) end, St),
            {[Chunk], Loaded};
        {error, Message} ->
            {[nil, Message], St}
    end;
load(Args, St) ->
    luerl_lib:badarg_error(load, Args, St).

%% Compiling is most of what a new state costs, and one process serves many states in turn.
compiled(Text, <<"@core/", _/binary>> = Name) ->
    case ets:lookup(compiled_core, Name) of
        [{_, Text, Result}] -> Result;
        _ -> Result = compile(Text, Name), ets:insert(compiled_core, {Name, Text, Result}), Result
    end;
compiled(Text, Name) ->
    compile(Text, Name).

%% The scanner needs a line break to end a comment.
compile(Text, Name) ->
    try luerl_comp:string(<<Text/binary, "\n">>, [return, {file, Name}]) of
        {error, [{Line, Module, Why} | _], _} -> {error, placed(Name, Line, syntax_text(Module, Why))};
        Compiled -> {ok, element(2, Compiled)}
    catch
        error:_ -> {error, placed(Name, 1, "Luerl cannot compile this file")}
    end.

syntax_text(luerl_parse, ["syntax error before: ", []]) -> "unexpected end of the file";
syntax_text(luerl_parse, ["syntax error before: ", Token]) -> ["unexpected symbol near ", printed(Token)];
syntax_text(Module, Why) -> printed(Module:format_error(Why)).

printed(Characters) -> unicode:characters_to_binary(Characters).

%% Points each instruction that touches a global at the table `Globals` instead.
bind([{push_gvar, Key} | Rest], Globals) -> [{push_lit, Globals}, {get_lit_key, Key} | bind(Rest, Globals)];
bind([{push_last_gvar, Key} | Rest], Globals) -> bind([{push_gvar, Key}, multiple | Rest], Globals);
bind([{store_gvar, Key} | Rest], Globals) -> [{push_lit, Globals}, {set_lit_key, Key} | bind(Rest, Globals)];
bind([First | Rest], Globals) -> [bind(First, Globals) | bind(Rest, Globals)];
bind(Instruction, Globals) when is_tuple(Instruction) -> list_to_tuple(bind(tuple_to_list(Instruction), Globals));
bind(Other, _) -> Other.
