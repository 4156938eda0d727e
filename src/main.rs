fn main(){slidescout::dev()}
