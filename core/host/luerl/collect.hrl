%% Frees what Lua can no longer reach, between two messages. Luerl never collects by itself, and `luerl:gc` frees
%% the upvalues of all but one of the closures that share a function.

-define(FEWEST_TO_COLLECT, 20000).

collect_if_due(Root, #luerl{tabs = Tables, envs = Frames, fncs = Functions} = St, Kept) ->
    case map_size(Tables#tstruct.data) + map_size(Frames#tstruct.data) > 2 * Kept + ?FEWEST_TO_COLLECT of
        false ->
            {St, Kept};
        true ->
            Seen = mark([Root, St#luerl.g, St#luerl.meta], St, #{}),
            {St#luerl{tabs = sweep(tref, Tables, Seen), envs = sweep(eref, Frames, Seen),
                      fncs = sweep(funref, Functions, Seen)},
             map_size(Seen)}
    end.

%% Walks any term, since references lie in arrays, trees, frames and the instructions of functions alike.
mark(#tref{i = I}, St, Seen) -> visit({tref, I}, St#luerl.tabs, St, Seen);
mark(#eref{i = I}, St, Seen) -> visit({eref, I}, St#luerl.envs, St, Seen);
mark(#funref{i = I, env = Upvalues}, St, Seen) -> mark(Upvalues, St, visit({funref, I}, St#luerl.fncs, St, Seen));
mark([First | Rest], St, Seen) -> mark(Rest, St, mark(First, St, Seen));
mark(Tuple, St, Seen) when is_tuple(Tuple) -> mark(tuple_to_list(Tuple), St, Seen);
mark(_, _, Seen) -> Seen.

visit(Key, _, _, Seen) when is_map_key(Key, Seen) -> Seen;
visit({_, I} = Key, #tstruct{data = Data}, St, Seen) -> mark(maps:get(I, Data), St, Seen#{Key => true}).

sweep(Kind, #tstruct{data = Data} = Store, Seen) ->
    Store#tstruct{data = maps:filter(fun(I, _) -> is_map_key({Kind, I}, Seen) end, Data)}.
