// What Construct 2 and 3 share: a layout is started by actions in event sheets, which are data.

// Each action has its `place`, and the `layout` that it goes to unless that is computed.
const aboutLayout = (name, actions) => ({
  started_by: actions.filter(({layout}) => layout?.toLowerCase() === name.toLowerCase()).map(({place}) => place),
  perhaps_by: actions.filter(({layout}) => layout === undefined).map(({place}) => place),
});
