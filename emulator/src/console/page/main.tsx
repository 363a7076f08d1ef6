import { render } from 'preact';
import { App } from './app.tsx';
import { keepFocusNearby } from './state/focus.ts';

keepFocusNearby(document.body);
render(<App />, document.body);
